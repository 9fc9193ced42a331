# Snippets, with a blank line between two. Each is run as a template's `$` lines and by CPython, and then `r` is
# compared. Together they hold every kind of statement and expression.

a = b = [1]
(c, *d), e = (1, 2, 3), 4
a[0], b[0] = 5, 6
x: int = 3
y: list[int]
r = a, b, c, d, e, x

n, s, items, f = 7, "a", [1], 7.5
n += 1
n -= 2
n *= 5
n //= 4
n %= 4
n **= 3
n <<= 2
n >>= 1
n |= 64
n &= 126
n ^= 5
s *= 2
s += "%d"
s %= n
items += (2,)
f /= -2
f %= 0.25
r = n, s, items, f

d, v, gone = {"a": 1, "b": 2}, list(range(9)), 1
del d["a"], v[::2], gone
v[1:2] = "xy"
r = d, v, "gone" in globals()

r = []
for i in range(6):
    if i == 1:
        continue
    elif i == 4:
        break
    else:
        pass
    r.append(i)
else:
    r.append("never")
while i:
    i -= 1
else:
    r.append(i)

def f(a, b=2, /, c=3, *d, e, g=7, **h):
    "Says what it got."
    return a, b, c, d, e, g, h
r = f(1, e=5), f(*"abcd", **{"e": 1, "a": 2}), f.__name__, f.__doc__, f.__defaults__, (lambda x=4: x)()

count = 0
def outer():
    global count
    n = count = 5
    def inner():
        nonlocal n
        n += 1
        return n
    return inner(), inner(), sorted(locals())
r = outer(), count, [f() for f in [lambda: i for i in range(3)]]

def numbers():
    got = yield 1
    try:
        done = yield from (got, got * 2)
    finally:
        r.append("closed")
    return done
r = []
g = numbers()
r += [next(g), g.send(4)]
g.close()
it = (x * x for x in range(9))
r += [list(zip(it, it)), next(it, "spent"), any(x > 2 for x in iter(lambda: 3, 0))]

r = []
for error in (ValueError("v"), KeyError("k"), OSError(2, "gone"), None):
    try:
        if error:
            raise error from None
    except ValueError, KeyError:
        r.append(str(error))
    except Exception as caught:
        r.append((repr(caught), caught.args, caught.__cause__))
    else:
        r.append("fine")
    finally:
        r.append(".")

def f():
    for i in range(3):
        try:
            try:
                return 1 // i
            finally:
                r.append(i)
        except ZeroDivisionError:
            continue
r = []
r.append(f())
try:
    try:
        assert r == [], "told"
    except AssertionError as first:
        raise KeyError(first.args[0])
except KeyError as second:
    r += [second.args, type(second.__context__).__name__]

try:
    raise ExceptionGroup("all", [ValueError(1), TypeError(2), ValueError(3)])
except* ValueError as group:
    r = [e.args for e in group.exceptions]
except* TypeError:
    r.append("type")

import contextlib
@contextlib.contextmanager
def noted(name):
    r.append("in " + name)
    try:
        yield name.upper()
    finally:
        r.append("out " + name)
r = []
with noted("a") as a, noted("b"), contextlib.suppress(KeyError):
    r.append(a)
    dict()[0]

class Shape:
    sides = 0
    def __init__(self, size):
        self.__size = size
    @property
    def size(self):
        return self.__size
    @classmethod
    def unit(cls):
        return cls(1)
    @staticmethod
    def kind():
        return "shape"
    def __repr__(self):
        return f"{type(self).__name__}({self.size})"
    def __radd__(self, other):
        return other + self.size
    def __matmul__(self, other):
        return "product"
    def __getitem__(self, at):
        return at
class Square(Shape):
    sides = 4
    def __init__(self, size):
        super().__init__(size * 2)
s = Square.unit()
r = s, s.kind(), sum([s, s]), 1.5 + s, s @ s, s[1:2, ...], vars(s), [c.__name__ for c in Square.__mro__]

class Tagged(type):
    def __call__(cls, *values):
        return cls.__name__, values
class Base:
    __slots__ = ("x",)
    def __init_subclass__(cls, tag=None):
        cls.tag = tag
class Made(Base, metaclass=Tagged, tag=3):
    pass
class Text(str):
    def __format__(self, spec):
        return spec[::-1]
class Half(float):
    def __rmod__(self, other):
        return "mine"
r = Made(1), Made.tag, f"{Text('a'):xy}", Text(" a ").strip(), Half(2.5) % 2, 1.0 % Half(2), f"{Half(2):.1f}"

from dataclasses import dataclass, field, asdict, replace
@dataclass(order=True, frozen=True)
class Point:
    x: int
    y: list = field(default_factory=list)
def kind(value):
    match value:
        case 0 | None:
            return "nothing"
        case True:
            return "true"
        case [first, *rest] if rest:
            return first, rest
        case {"k": found, **others}:
            return found, others
        case Point(1, y=[]) as point:
            return asdict(replace(point, x=2))
        case str(text):
            return text
        case _:
            return "other"
r = [kind(value) for value in (0, None, True, (1, 2), [1], {"k": 1, 2: 3}, Point(1), "ab")], Point(1) < Point(2)

class Ticks:
    n = 0
    def __aiter__(self):
        return self
    async def __anext__(self):
        self.n += 1
        if self.n > 3:
            raise StopAsyncIteration
        return self.n
    async def __aenter__(self):
        return self
    async def __aexit__(self, *error):
        return False
async def main():
    async with Ticks() as ticks:
        first = await anext(aiter(ticks))
        async for n in ticks:
            return first, n, [m async for m in ticks]
try:
    main().send(None)
except StopIteration as stop:
    r = stop.value

type Pair[T] = tuple[T, T]
def first[T](pair: Pair[T]) -> T:
    return pair[0]
r = first((1, 2)), Pair.__name__, repr(int | None), repr(dict[str, int]), list(first.__annotations__)

x = 5
r = [(i, j) for i in range(3) for j in range(i) if j != 1], {k: v for k, v in zip("ab", "cd")}, {n % 2 for n in (2, 3)}
r += ([y := x + 1, y], [x for x in "a"], x, [*"ab", *range(2)], {**{"a": 1}, "a": 2}, 1 < x <= 5 != 4, x in (), ~x, +x)
r += (x if x > 9 else -x, 0 or "" or None, 1 and [], not x, x is not None, 1 + (2 > 1), True & False, -7 // 2, -7 % 2)

r = 0b11, 0o17, 0xFF, 1_000, 1e3, 2j, "a" "b", r"\n", b"\x00a", "\N{DEGREE SIGN}\u00e9\101", ..., (0.0, -0.0, 0, False)
r += (2**-1, 2**100, -(2**63) // -1, 10**25 / 3, 1 << 70 >> 68, (-8) ** (1 / 3), 7 / 7, 1e23, 2**53 + 1 + 0.0, "ab" * 2)

w, name = 8, "é"
r = f"{w=} {name!r:>{w}} {name!a} {w / 3:{w}.{w - 6}f} {{}} {'x' * 2} {f'{w:#b}'} {w:04x} {[1][0]} {None} {1e16} {True:d}"
r += repr([(part.value, part.expression, part.format_spec) for part in t"a{w:>3}".interpolations])

from math import *
import collections.abc as abstract, json, sys
from functools import reduce as fold
r = floor(pi), isinstance({}, abstract.Mapping), fold(max, "abc"), sys.maxsize, sys.version_info[:2]

names = {"a": 2}
exec("def f(): return a * 2\nb = f()", names)
r = names["b"], eval("a + c", names, {"c": 1}), eval(compile("1", "f", "eval")), locals().get("UNROLL", 1)
r += (hash(1), hash(-1), hash(2.5), hash((1, 2)), id(names) == id(names), "upper" in dir(""), "names" in vars(), "names" in dir())

import sys
class Sink:
    def write(self, text):
        r.append(text)
r = []
print(1, "a", None, sep="-", end="!", file=Sink())
r = "".join(r)

words = ["bb", "a", "Cc", "b"]
r = sorted(words, key=len, reverse=True), max(words, key=str.lower), min([], default=3), list(enumerate(words, start=2))
r += (int("ff", base=16), "a b c".split(maxsplit=1), "a\nb".splitlines(keepends=True), sum([1], start=2), round(2.5, ndigits=0))
r += ((258).to_bytes(2, byteorder="little", signed=True), dict(a=1) | {"b": 2}, pow(3, -1, mod=7), str(object=b"a", encoding="ascii"))
r += (list(map(max, "ab", "ba", strict=True)), {"a": 1}.keys() & "ab", {"a": 1}.items() == {("a", 1)}, "é".encode("utf-16"))

import json
value = {"b": [1, 2.5, None, True, float("inf")], "é": {"x": (), 1: "\n\"😀"}}
r = json.dumps(value), json.dumps(value, indent=2, ensure_ascii=False), json.dumps({"b": 1, "a": {2}}, sort_keys=True, default=list)
r += (json.loads(r[0]), json.loads('{"a": 1e2}', object_pairs_hook=list, parse_float=str), json.JSONDecoder().raw_decode("[1] x"))
class File(list):
    write = list.append
    def read(self):
        return "".join(self)
file = File()
json.dump(value, file, separators=(",", ":"))
r += (json.load(file),)

import struct
buffer = bytearray(8)
struct.pack_into(">hH", buffer, 2, -2, 7)
r = [struct.pack(kind + "e", value).hex() for kind in "<>" for value in (0.1, 65504, 1e-8, 6e-8, 2049, 2049.000001, -0.0, float("inf"))]
r += [buffer, struct.unpack("<I", struct.pack("<f", 0.1)), struct.unpack("<e", b"\x01\x00"), struct.calcsize("@bqh0i")]
r += [struct.pack("<2s?xqd3p", b"abc", 2, -1, 0.5, b"xyz"), list(struct.iter_unpack("<h", buffer))]
for kind, value in (("b", 128), ("B", -1), ("e", 1e6), ("<f", 1e39), ("i", 1.0), ("Q", 2**64)):
    try:
        r.append(struct.pack(kind, value))
    except (struct.error, OverflowError):
        r.append("too large")

import itertools as it, operator as op
r = list(it.product("ab", repeat=2)), [(k, list(g)) for k, g in it.groupby("aAb", key=str.lower)], list(it.batched("abc", 2))
r += (list(it.accumulate([1, 2], op.mul, initial=3)), list(it.zip_longest("a", "bc", fillvalue=0)), list(it.islice(it.count(1, 0.5), 1, 6, 2)))
r += (list(it.chain.from_iterable(["ab", "c"])), [list(each) for each in it.tee("ab")], op.attrgetter("real", "imag.real")(2), op.itemgetter(1, 0)("ab"))

import collections as c
P = c.namedtuple("P", "x y", defaults=[0])
lists, chain, queue = c.defaultdict(list), c.ChainMap({"a": 1}, {"a": 2, "b": 3}), c.deque("abc", maxlen=3)
lists[1].append(2)
queue.append("d")
r = P(1), P(1)._replace(y=2)._asdict(), lists, dict(chain), chain.parents, queue, c.Counter("abb") - c.Counter("a"), c.UserList("a") + [1]

import functools as ft
@ft.lru_cache(maxsize=None)
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
@ft.singledispatch
def name(x):
    return "any"
name.register(int, lambda x: "int")
@ft.total_ordering
class Size:
    __lt__ = lambda self, other: True
    area = ft.cached_property(lambda self: [])
    twice = ft.partialmethod(lambda self, a, b: a * b, 2)
s = Size()
r = fib(60), fib.cache_info(), name(1), name(""), s >= s, s.area is s.area, s.twice(4), ft.partial(int, base=2)("11")
r += (sorted("abc", key=ft.cmp_to_key(lambda a, b: -1)), ft.wraps(fib)(lambda: 0).__name__, ft.reduce(max, [], initial=1))

import re, string
r = re.sub(r"(\w+)_buffer", r"\1_texture", "add_buffer"), re.sub(r"(?P<n>\d+)", r"\g<n>u\n", "x = 4;"), re.split(r"([+*])", "a+b*c", maxsplit=1)
r += (re.findall(r"^A$", "a\na", flags=re.I | re.M), re.search("a$", "a\n").span(), re.findall(rb"\d", b"a1"), repr(re.I | re.X))
r += (string.Template("$a-$b").safe_substitute(a=1), string.Formatter().format("{:>3}", 1), string.printable, "%(a)s %(b)05.1f" % {"a": 1, "b": 2})

import abc, bisect, copy, enum, fractions, heapq, keyword, numbers, textwrap, typing
class Access(enum.IntFlag):
    READ = enum.auto()
    WRITE = enum.auto()
class Tile(typing.NamedTuple):
    m: int
    n: int = 1
r = repr(Access(3)), f"{Access.READ:03d} {Access.WRITE}", Tile(2), bisect.bisect([1, 3], 2), heapq.nsmallest(2, [3, 1, 2]), copy.deepcopy([{1: Tile(1)}])
r += (fractions.Fraction("3/4") + 1, f"{fractions.Fraction(1, 3):.3f}", keyword.iskeyword("if"), isinstance(1, numbers.Real), textwrap.fill("a b c", 3), textwrap.dedent("  a\n   b"))
