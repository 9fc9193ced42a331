"""The methods of `str`, `bytes` and `bytearray`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, corrects

native: Any = {kind: dict(vars(kind)) for kind in (str, bytes, bytearray, memoryview)}
text: Any = native[str]
BUFFERS = (bytes, bytearray, memoryview)


def require(value: Any, kinds: Any) -> None:
    if not isinstance(value, kinds):
        raise TypeError(f"an argument of type '{type(value).__name__}' cannot be used here")


def stripper(kind: Any, left: bool, right: bool) -> Any:
    def strip(self: Any, chars: Any = None, /) -> Any:
        if chars is not None:
            require(chars, str if kind is str else BUFFERS)
        elif kind is not str:
            chars = b" \t\n\r\v\f"
        is_stripped = str.isspace if chars is None else set(chars).__contains__
        start, end = 0, len(self)
        while left and start < end and is_stripped(self[start]):
            start += 1
        while right and start < end and is_stripped(self[end - 1]):
            end -= 1
        return self[start:end]

    return strip


def splitter(name: str, direction: int) -> Any:
    def split(self: str, /, sep: Any = None, maxsplit: Any = -1) -> Any:
        rare = [c for c in set(self) if c.isspace() and c not in " \t\n\r"] if sep is None else None
        if not rare:
            return text[name](self, sep, maxsplit)
        rest, words = self[::direction].lstrip(), list[str]()
        while rest:
            ends = (at for at, c in enumerate(rest) if c.isspace())
            end = len(rest) if len(words) == range(maxsplit).stop else next(ends, len(rest))
            words.append(rest[:end][::direction])
            rest = rest[end:].lstrip()
        return words[::direction]

    return split


def affix_test(kind: Any, name: str) -> Any:
    def test(self: Any, affix: Any, /, *bounds: Any) -> Any:
        for one in affix if isinstance(affix, tuple) else [affix]:
            require(one, str if kind is str else BUFFERS)
            if native[kind][name](self, one, *bounds):
                return True
        return False

    return test


def coder(kind: Any, name: str) -> Any:
    def code(self: Any, /, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
        require(encoding, str)
        require(errors, str)
        return native[kind][name](self, encoding, errors) if self or kind is str else ""

    return code


def lowered(self: str, at: int) -> str:
    """The lower case of a sigma depends on its neighbours."""
    return self.lower()[len(self[:at].lower())] if self[at] == "\u03a3" else self[at].lower()


@corrects(str)
class Str:
    strip, lstrip, rstrip = stripper(str, True, True), stripper(str, True, False), stripper(str, False, True)
    split, rsplit = splitter("split", 1), splitter("rsplit", -1)
    startswith, endswith = affix_test(str, "startswith"), affix_test(str, "endswith")
    encode = coder(str, "encode")

    def count(self: Any, sub: Any, /, *bounds: Any) -> Any:
        return text["count"]("." * len(self) if sub == "" else self, sub, *bounds)

    def replace(self: Any, old: Any, new: Any, /, count: Any = -1) -> Any:
        if old != "":
            return text["replace"](self, old, new, count)
        require(new, str)
        cut = len(self) + 1 if range(count).stop < 0 else count
        return "".join([new + c for c in [*self, ""][:cut]]) + self[cut:]

    def isdigit(self: Any) -> bool:
        return bool(self) and all([c.isdecimal() or text["isdigit"](c) for c in self])

    def zfill(self: Any, width: Any, /) -> Any:
        sign = self[:1] if self[:1] in ("+", "-") else ""
        return sign + self[len(sign) :].rjust(range(width).stop - len(sign), "0")

    def expandtabs(self: Any, /, tabsize: Any = 8) -> str:
        size, column, pieces = range(tabsize).stop, 0, []
        for c in self:
            pieces.append(c if c != "\t" else " " * (size - column % size) if size > 0 else "")
            column = 0 if c in "\r\n" else column + len(pieces[-1])
        return "".join(pieces)

    def translate(self: Any, table: Any, /) -> str:
        pieces = []
        for c in self:
            try:
                new = table[ord(c)]
            except LookupError:
                new = c
            pieces.append("" if new is None else new if isinstance(new, str) else chr(new))
        return "".join(pieces)

    def swapcase(self: Any) -> str:
        return "".join(
            [
                lowered(self, at) if c.isupper() else c.upper() if c.islower() else c
                for at, c in enumerate(self)
            ]
        )

    def capitalize(self: Any) -> Any:
        return text["title"](self[:1]) + self.lower()[len(self[:1].lower()) :]

    def title(self: Any) -> str:
        follows = [False] + [c.islower() or c.istitle() for c in self]
        return "".join([lowered(self, at) if follows[at] else text["title"](c) for at, c in enumerate(self)])


def taking_buffers(kind: Any, name: str) -> Any:
    """The interpreter takes any list of numbers for bytes."""

    def method(self: Any, /, *values: Any, **named: Any) -> Any:
        for value in (*values, *named.values()):
            if value is not None and not hasattr(value, "__index__"):
                require(value, BUFFERS)
        return native[kind][name](self, *values, **named)

    return method


def hexadecimal(kind: Any) -> Any:
    def hex(self: Any, /, *values: Any, **named: Any) -> Any:
        if any(len(separator) != 1 or not separator.isascii() for separator in values[:1]):
            raise ValueError("sep must be length 1.")
        return native[kind]["hex"](self, *values, **named)

    return hex


def correct_bytes(kind: Any) -> None:
    names = (
        "__contains__ count find index partition removeprefix removesuffix replace rfind rindex rpartition"
    )
    methods = {name: taking_buffers(kind, name) for name in f"{names} rsplit split translate".split()}
    methods |= {name: affix_test(kind, name) for name in ("startswith", "endswith")}
    methods |= {
        name: stripper(kind, name != "rstrip", name != "lstrip") for name in ("strip", "lstrip", "rstrip")
    }
    methods |= {"decode": coder(kind, "decode"), "hex": hexadecimal(kind)}
    methods["join"] = lambda self, parts, /: native[kind]["join"](self, [memoryview(part) for part in parts])
    maketrans = kind.maketrans
    methods["maketrans"] = staticmethod(lambda old, new, /: maketrans(memoryview(old), memoryview(new)))
    corrects(kind)(type("Methods", (), methods))


correct_bytes(bytes)
correct_bytes(bytearray)


@corrects(memoryview)
class MemoryView:
    hex = hexadecimal(memoryview)

    def cast(self: Any, /, format: Any, *values: Any, **named: Any) -> Any:
        if len(format.removeprefix("@")) != 1:
            raise ValueError("memoryview: destination format must be a native single character format")
        return native[memoryview]["cast"](self, format, *values, **named)
