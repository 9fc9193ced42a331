"""Patterns and matches."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, corrects, module, refusal

native: Any = dict(vars(module.Pattern))
MappingProxy: Any = type(vars(type))
CLASSES = [
    (module.compile(r"\d"), str.isdecimal),
    (module.compile(r"\s"), str.isspace),
    (module.compile(r"\w"), str.isalnum),
]


def check_subject(pattern: Any, string: Any) -> None:
    if not isinstance(string, str if isinstance(pattern.pattern, str) else (bytes, bytearray, memoryview)):
        raise TypeError(f"cannot use this pattern on an object of type '{type(string).__name__}'")
    if isinstance(string, str) and not string.isascii() and not pattern.flags & module.ASCII:
        # The engine puts some characters beyond ASCII in other classes than Python does.
        for of_class, is_member in CLASSES:
            if of_class.pattern in pattern.pattern.lower().replace(r"\b", r"\w"):
                for c in set(string):
                    if not c.isascii() and is_member(c) != bool(native["match"](of_class, c)):
                        raise refusal(f"`{of_class.pattern}` for the character {c!a}")


def replacing(name: str) -> Any:
    def method(self: Any, /, repl: Any, string: Any, count: Any = 0) -> Any:
        check_subject(self, string)
        return native[name](self, repl, string, count)

    return method


def bounded(name: str) -> Any:
    def method(self: Any, /, string: Any, pos: Any = 0, endpos: Any = 2**62) -> Any:
        check_subject(self, string)
        start, end = [max(0, min(range(bound).stop, len(string))) for bound in (pos, endpos)]
        if start > end:
            raise ValueError("`pos` is beyond `endpos`")
        return native[name](self, string, start, end)

    return method


def unknown(name: str) -> Any:
    def get(self: Any) -> Any:
        raise refusal(f"`Match.{name}`")

    return property(get)


@corrects(module.Pattern)
class Pattern:
    match, fullmatch, search = bounded("match"), bounded("fullmatch"), bounded("search")
    finditer, scanner = bounded("finditer"), bounded("scanner")
    sub, subn = replacing("sub"), replacing("subn")

    def split(self: Any, /, string: Any, maxsplit: Any = 0) -> Any:
        check_subject(self, string)
        return native["split"](self, string, maxsplit)

    def findall(self: Any, /, *values: Any, **named: Any) -> Any:
        empty = self.pattern[:0]
        found = self.finditer(*values, **named)
        return [match.groups(empty) if self.groups > 1 else match[self.groups] or empty for match in found]

    @property
    def groupindex(self: Any) -> Any:
        names = native["groupindex"].__get__(self)
        return MappingProxy(names) if names else {}


@corrects(module.Match)
class Match:
    pos, endpos = unknown("pos"), unknown("endpos")

    def expand(self: Any, /, template: Any) -> Any:
        empty = self.re.pattern[:0]
        pieces = module._parser.parse_template(empty + template, self.re)
        return empty.join([self[piece] or empty if at & 1 else piece for at, piece in enumerate(pieces)])


library_compile: Any = module._compiler.compile
KNOWN_FLAGS = sum([flag.value for flag in module.RegexFlag])


def compile_pattern(pattern: Any, flags: Any = 0) -> Any:
    if flags & ~KNOWN_FLAGS:
        raise ValueError(f"{flags} is not a set of flags")
    return library_compile(pattern, flags)


module._compiler.compile = compile_pattern
