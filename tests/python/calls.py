"""Calls every built-in function, every method of the built-in types and every public function of the usual
modules, with many arguments. CPython and spvkiln each run this file, and must give the same lines.

Given the names to leave out as arguments, it prints the lines of all the others as JSON.
"""

import builtins
import collections
import functools
import itertools
import json
import math
import operator
import re
import string
import struct
import sys

MODULES = [collections, functools, itertools, json, math, operator, re, string, struct]

NUMBERS = (
    "0 1 2 3 8 -1 -7 255 True 2**70 0.0 -0.0 0.5 2.5 -2.675 1e22 1e-7 float('inf') float('nan') 1-2j".split()
)
TEXTS = [
    "''",
    "'a'",
    "'b'",
    "' '",
    "'ab'",
    "'12'",
    "'é'",
    "'big'",
    "'utf-8'",
    "'aB c,a\\tß1\\nǆ '",
    "'%s'",
    "'<hf'",
]
PATTERNS = [r"r'(\w)(b)?'", r"r'\s*'", r"r'[\1]'"]
BYTES = ["b''", "b'a'", "b'aB c,a\\t\\xff\\n'", "b'abcdef'", "bytearray(b'ab')"]
CONTAINERS = (
    "[] [3,1,2] ['b','a'] (1,2.5) ('a',) [(1,2),(3,4)] {} {'a':1,2:3} {1,2} range(1,9,3) iter([1,2])".split()
)
OTHERS = ["None", "int", "str", "last()", "slice(1,None,-1)"]
ANY = NUMBERS + TEXTS + PATTERNS + BYTES + CONTAINERS + OTHERS
SOME = "0 2 -1 0.5 'a' '' 'big' b'a' [3,1,2] ['b','a'] {'a':1,2:3} None last()".split()
FEW = ["1", "-2", "9", "'a'", "b'a'", "[3,1,2]", "None"]

RECEIVERS = {
    "bool": ["True", "False"],
    "int": ["0", "5", "-300", "2**70"],
    "float": ["-0.0", "2.5", "-2.675", "1e22", "float('inf')", "float('nan')"],
    "complex": ["1-2j", "0j"],
    "str": [
        "''",
        "'a'",
        "'aB c,a\\tß1\\nǆ '",
        "'-12'",
        '"It\'s {0} %s"',
        "'\\v²\\x1c3\\u2028'",
        "'ΑΣ b'",
        "'٣1'",
    ],
    "bytes": ["b''", "b'a'", "b'aB c,a\\t\\xff\\n'", "b'-12'", 'b"It\'s %s\\x0b\\r"'],
    "bytearray": ["bytearray()", "bytearray(b'aB c,a\\t\\xff\\n')"],
    "memoryview": ["memoryview(bytearray(b'abcd'))"],
    "list": ["[]", "[3,1,2,1]", "['b','a']"],
    "tuple": ["()", "(3,1,2,1)"],
    "range": ["range(0)", "range(1,9,3)", "range(9,-2,-1)"],
    "slice": ["slice(1,None,-1)", "slice(-2,9)"],
    "dict": ["{}", "{'a':1,2:3}"],
    "set": ["set()", "{1,2,3}"],
    "frozenset": ["frozenset()", "frozenset({1,2,3})"],
    "collections.Counter": ["collections.Counter('abca')"],
    "collections.OrderedDict": ["collections.OrderedDict(a=1,b=2)"],
    "collections.defaultdict": ["collections.defaultdict(list,a=[1])"],
    "collections.deque": ["collections.deque([3,1,2])", "collections.deque('ab',2)"],
    "re.Pattern": [r"re.compile(r'(?P<a>\w)(b)?')", "re.compile('')"],
    "re.Match": [r"re.search(r'(?P<a>\w)(b)?',' ac')"],
}

AVOIDED = {
    # As a count or an exponent, these would only meet a limit.
    "pow|shift|mul|fact|comb|perm|bytes$|bytearray$|just|center|zfill|tab|tee|resize|to_bytes": [
        "2**70",
        "1e22",
    ],
    # An error in both, but one that spvkiln's Python cannot catch.
    "imul": ["range(1,9,3)"],
    # Python does not say which constants are one object.
    "is_": ["1-2j"],
    # The last digit depends on the C library.
    "cbrt": "2 3 -7 255 2**70 0.5 2.5 -2.675 1e22 1e-7".split(),
}

FORMATTED = (
    "0 7 -42 1234567 2**70 True 0.0 -0.0 0.5 2.5 -1e-4 1e-5 0.1+0.2 999999.5 -1234567.891 1e16 1e100 5e-324 "
    "float('inf') -float('inf') float('nan') 1.5-2j 2j '' 'aé' None b'a' (1,) [1] {'k':1}"
).split()
FLOATS = [f"{n / 1000}" for n in range(5, 3000, 70)] + [
    f"{n}e{e}" for n in (1, 15, 25, -35) for e in (-20, 0, 15, 300)
]
LITERALS = [
    "",
    " 1 ",
    "+1",
    "-0",
    "1_0",
    "1__0",
    "_1",
    "010",
    "0x1f",
    "0b_1",
    "1.",
    ".5",
    ".",
    "1e3",
    "1e",
    "٣",
    "1\x1c",
]
LITERALS += [
    "-inf",
    "nan",
    "Infinity",
    "1e400",
    "0x1.8p1",
    "1+2j",
    "(j)",
    "- 1",
    "1_0.0_1e1_0",
    "9007199254740993",
]
EXPRESSIONS = r"""
    a|ab (a)|b (a*)* (a+)+? x* \b .\B ^ $ ^.|.$ (?m)^|$ (?s). (?i)É|ß|B [^\W\d] \d+ \s [a-c]{,2} a{2}? (?:a|(b))*
    (?=a) (?<=a). (?<!a)b (?!a). (a)\1 (?P<n>.)(?P=n) (a)?(?(1)b|c) (?>a*)a a*+b ((a)|(b))+ (?a)\w+ \Aa|\Z (.)?? (?x)a[ ]b
    (\w+)_(\w*?)(\d)? .*?b (?i:A)b [\]\-] (a|b)*?c ( a** [b-a]
""".split()
SUBJECTS = ["", "a", "aab", "ab c\nba\n", "Éé ß_x1\x1c", "abc-a]b", "a b"]


def last():
    def function(*values):
        return values[-1]

    return function


def product(form, *parts):
    return [form.format(*each) for each in itertools.product(*parts)]


def quoted(*parts):
    return [repr("".join(each)) for each in itertools.product(*parts)]


def formats(kind):
    heads = [
        "",
        "+",
        " ",
        "#",
        "z",
        "0",
        "9",
        "09",
        "+#012",
        "<9",
        "*^9",
        "é=+12",
        "0<9",
        "012,",
        "_",
        ">012_",
        ",",
    ]
    return product("format({}, {})", FORMATTED, quoted(heads, ["", ".0", ".3", ".17", ".6_"], [kind]))


def percents(kind):
    specs = quoted(
        ["%"], ["", "+", " ", "#", "9", "09", "-9", "-+#09", "(k)", "l"], ["", ".", ".0", ".3", ".20"], [kind]
    )
    return product("{} % ({})", specs, FORMATTED) + product("b{} % ({})", specs[::7], FORMATTED)


# Text and numbers have languages of their own, which a few arguments do not cover.
LANGUAGES = {
    **{f"format {kind}": functools.partial(formats, kind) for kind in ["", *"bcdeEfFgGnosxX%"]},
    **{f"percent {kind}": functools.partial(percents, kind) for kind in "acdeEfFgGiorsuxX%y"},
    "fields": lambda: product(
        "{}.format(1.5, [7, 'é'], k={{'a': 3}}, w=6)",
        quoted(
            ["{", "{{}}{", "{}{"],
            ["", "0", "1[1]", "k[a]", "0.real", "2", "x", "1[-1]"],
            ["", "!r", "!a", "!x"],
            ["}", ":>{w}}", ":{}}", ""],
        ),
    ),
    "stars": lambda: product("{} % ({}, {}, 2.5)", ["'%*.*f'", "'%-*d|%s'", "'%0*.*d'", "'%%%s'"], FEW, FEW),
    "rounding": lambda: (
        product("round({}, {})", FLOATS + ["25", "-35", "2**70"], ["None", 0, 1, 2, 17, 400, -1, -15, -400])
        + product("({0} {1} {2}, divmod({0}, {2}))", FLOATS, ["%", "//", "/"], ["0.1", "-0.25", "3", "2**70"])
        + product(
            "({0} {1}, float({0}), {0} == float({0}))",
            ["2**53+1", "2**54+3", "-10**23", "10**400"],
            ["/ 3", "+ 0.0", "** -1", "/ 10**399"],
        )
        + product("sum([{}] * 10 + [1, {}])", FLOATS, ["1e-3", "1j"])
    ),
    "parsing": lambda: (
        product("{}({!r})", ["int", "float", "complex", "float.fromhex", "json.loads", "eval"], LITERALS)
        + product("int({!r}, {})", LITERALS, [0, 2, 16, 36])
    ),
    "slices": lambda: product(
        "{}[{}:{}:{}]", ["'aébc'", "[1,2,3]", "range(1,9,2)", "b'abc'"], *[["", -9, -2, 0, 1, 9]] * 3
    ),
    "regular expressions": lambda: product(
        "{}({!r}, {!r})",
        ["re.findall", "re.split", "matched", "re.fullmatch", "substituted"],
        EXPRESSIONS,
        SUBJECTS,
    ),
}


def matched(pattern, text):
    found = re.finditer(pattern, text)
    return [(each.regs, each.groups(), each.groupdict(), each.lastindex, each.lastgroup) for each in found]


def substituted(pattern, text):
    return re.subn(pattern, r"<\g<0>\n>", text), re.sub(
        pattern, lambda match: match.expand(r"\g<0>!"), text, count=2
    )


def names():
    """Every callable, as CPython lists them."""
    found = [name for name, value in vars(builtins).items() if name[0].islower() and callable(value)]
    for module in MODULES:
        public = getattr(module, "__all__", [name for name in dir(module) if name[0] != "_"])
        found += [f"{module.__name__}.{name}" for name in public if callable(getattr(module, name))]
    for kind in RECEIVERS:
        found += [f"{kind}:{name}" for name in dir(eval(kind)) if name[0] != "_"]
    return found + list(LANGUAGES)


def shown(value):
    if isinstance(value, (set, frozenset)):
        return f"{type(value).__name__}{sorted(map(shown, value))}"
    if hasattr(type(value), "__next__"):
        return f"iterator{[shown(item) for item in itertools.islice(value, 9)]}"
    # What shows an address has no one right text.
    return "an object" if " at 0x" in repr(value) else repr(value)


def outcome(call):
    try:
        return shown(call())
    except Exception as error:
        return "raises " + type(error).__name__


def argument_lists(name):
    pairs = [ANY, ANY] if ":" not in name else [SOME, SOME]
    lists = [(), *zip(ANY), *itertools.product(*pairs), *itertools.product(FEW, repeat=3)]
    avoided = {text for pattern, texts in AVOIDED.items() if re.search(pattern, name) for text in texts}
    return [each for each in lists if not avoided & {*each}]


def function_lines(name, arguments, values):
    yield f"{name}({arguments}) -> {outcome(lambda: eval(name)(*values()))}"


def method_lines(name, arguments, values):
    kind, method = name.split(":")
    for receiver in RECEIVERS[kind]:
        own = made(receiver)
        member = getattr(own, method)
        if callable(member):
            yield f"({receiver}).{method}({arguments}) -> {outcome(functools.partial(member, *values()))}; {shown(own)}"
        elif not arguments:
            yield f"({receiver}).{method} -> {shown(member)}"


@functools.cache
def compiled(text):
    return compile(text, "value", "eval")


def made(text):
    return eval(compiled(text))


def results(name):
    if name in LANGUAGES:
        return [f"{code} -> {outcome(functools.partial(made, code))}" for code in LANGUAGES[name]()]
    lines = []
    for texts in argument_lists(name):
        call = method_lines if ":" in name else function_lines
        lines += call(name, ", ".join(texts), lambda texts=texts: [made(text) for text in texts])
    return lines


if __name__ == "__main__":
    print(json.dumps({name: None if name in sys.argv else results(name) for name in names()}))
