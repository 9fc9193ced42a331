"""`format`, the specifications of f-strings, and `%`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, corrects, fixed, scientific

DIGITS = "0123456789"
BASES = {"b": bin, "o": oct, "x": hex, "X": hex}


class Reader:
    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, characters: str) -> str:
        """The next character if it is one of these, and otherwise ""."""
        first = self.rest[:1]
        if first not in characters:
            return ""
        self.rest = self.rest[1:]
        return first

    def take_all(self, characters: str) -> str:
        taken = ""
        while one := self.take(characters):
            taken += one
        return taken


class Spec:
    fill = " "
    align = sign = no_negative_zero = alternate = grouping = fraction_grouping = kind = ""
    width = 0
    precision: int | None = None

    def read(self, text: Any, default_align: str) -> Any:
        if not isinstance(text, str):
            raise TypeError(f"__format__() argument must be str, not {type(text).__name__}")
        reader = Reader(text)
        has_fill = len(text) > 1 and text[1] in "<>=^"
        self.fill = reader.take(text) if has_fill else " "
        self.align, self.sign = reader.take("<>=^"), reader.take("+- ")
        self.no_negative_zero, self.alternate = reader.take("z"), reader.take("#")
        if not has_fill and reader.take("0"):
            self.fill, self.align = "0", self.align or ("=" if default_align == ">" else "")
        self.align, self.width = self.align or default_align, int(reader.take_all(DIGITS) or 0)
        self.grouping = reader.take(",_")
        if reader.take("."):
            digits, self.fraction_grouping = reader.take_all(DIGITS), reader.take(",_")
            self.refuse(not digits and not self.fraction_grouping, "a point needs a precision")
            self.precision = int(digits) if digits else None
        self.kind = reader.rest
        self.refuse(len(self.kind) > 1, f"'{text}' is not one")
        self.refuse(
            self.grouping and self.kind not in "deEfFgG%" + "boxX" * (self.grouping == "_"), "no grouping"
        )
        self.refuse(self.fraction_grouping and self.kind == "n", "no grouping with 'n'")
        return self

    def refuse(self, is_wrong: Any, why: str) -> None:
        if is_wrong:
            raise ValueError(f"Invalid format specifier: {why}")

    def allow(self, kinds: str, value: Any) -> None:
        if self.kind not in kinds:
            raise ValueError(f"Unknown format code '{self.kind}' for object of type '{type(value).__name__}'")

    def padded(self, head: str, body: str) -> str:
        room = max(0, self.width - len(head) - len(body))
        if self.align == "=":
            return head + self.fill * room + body
        left = {"<": 0, "^": room // 2, ">": room}[self.align]
        return self.fill * left + head + body + self.fill * (room - left)

    def number(self, is_negative: bool, prefix: str, digits: str, rest: str) -> str:
        head = ("-" if is_negative else "" if self.sign == "-" else self.sign) + prefix
        if self.grouping and digits:
            size = 4 if self.kind in BASES else 3
            least = self.width - len(head) - len(rest) if (self.fill, self.align) == ("0", "=") else 0
            digits = digits.rjust(least - (least - 1) // (size + 1), "0")
            digits = in_groups(digits[::-1], size, self.grouping)[::-1]
        return self.padded(head, digits + rest)

    def real(self, x: float, wants_point: bool) -> str:
        text, suffix = (
            (self.magnitude(abs(x) * 100, False), "%")
            if self.kind == "%"
            else (self.magnitude(abs(x), wants_point), "")
        )
        reader = Reader(text.upper() if self.kind.isupper() else text)
        whole, point, fraction = reader.take_all(DIGITS), reader.take("."), reader.take_all(DIGITS)
        is_zero = whole and not int(whole + fraction[:4000])
        is_negative = repr(x)[0] == "-" and not (self.no_negative_zero and is_zero)
        rest = point + in_groups(fraction, 3, self.fraction_grouping) + reader.rest + suffix
        return self.number(is_negative, "", whole, rest)

    def magnitude(self, x: float, wants_point: bool) -> str:
        kind, precision = self.kind.lower(), 6 if self.precision is None else self.precision
        if x - x != 0:
            return repr(x)
        if not kind and self.precision is None:
            digits, _, exponent = repr(x).partition("e")
            digits = digits if wants_point else digits.removesuffix(".0")
        elif kind in ("f", "%"):
            digits, exponent = fixed(x, precision), ""
        else:
            precision = precision + 1 if kind == "e" else precision or 1
            digits, _, exponent = scientific(x, precision - 1).partition("e")
            if kind != "e" and -4 <= int(exponent) < precision - wants_point:
                digits, exponent = fixed(x, precision - 1 - int(exponent)), ""
            while kind != "e" and not self.alternate and "." in digits and digits[-1] in "0.":
                digits = digits[:-1]
            digits += ".0" * (wants_point and not exponent and "." not in digits)
        digits += "." * (bool(self.alternate) and "." not in digits)
        return digits + (
            exponent and ("e-" if int(exponent) < 0 else "e+") + str(abs(int(exponent))).rjust(2, "0")
        )

    def integer(self, n: int, least_digits: int = 0) -> str:
        text = BASES[self.kind](abs(n)) if self.kind in BASES else "0d" + int.__repr__(abs(n))
        text = text.upper() if self.kind == "X" else text
        prefix = text[:2] if self.alternate and self.kind in BASES else ""
        return self.number(n < 0, prefix, text[2:].rjust(least_digits, "0"), "")


def in_groups(digits: str, size: int, separator: str) -> str:
    return (
        separator.join([digits[at : at + size] for at in range(0, len(digits), size)])
        if separator
        else digits
    )


def character(code: int) -> str:
    if not 0 <= code < 0x110000:
        raise OverflowError("%c arg not in range(0x110000)")
    return chr(code)


def format_integer(self: Any, text: Any, /) -> Any:
    if text == "":
        return str(self)
    spec, n = Spec().read(text, ">"), int.__add__(self, 0)
    if spec.kind and spec.kind in "eEfFgG%":
        return spec.real(float(n), False)
    spec.allow("bcdnoxX", self)
    spec.refuse(
        spec.precision is not None or spec.no_negative_zero, "an integer has no precision, and no 'z'"
    )
    spec.refuse(spec.kind == "c" and (spec.sign or spec.alternate), "a character has no sign, and no '#'")
    return spec.padded("", character(n)) if spec.kind == "c" else spec.integer(n)


@corrects(int)
class Int:
    __format__ = format_integer


@corrects(bool)
class Bool:
    __format__ = format_integer


@corrects(float)
class Float:
    def __format__(self: Any, text: Any, /) -> Any:
        if text == "":
            return str(self)
        spec = Spec().read(text, ">")
        spec.allow("eEfFgGn%", self)
        return spec.real(float.__float__(self), not spec.kind)


@corrects(complex)
class Complex:
    def __format__(self: Any, text: Any, /) -> Any:
        if text == "":
            return str(self)
        spec, part = Spec().read(text, ">"), Spec().read(text, ">")
        spec.allow("eEfFgGn", self)
        spec.refuse(spec.fill == "0" or spec.align == "=", "a complex number has no zero padding, and no '='")
        part.width = 0
        if not spec.kind and repr(self.real) == "0.0":
            return spec.padded("", part.real(self.imag, False) + "j")
        real, part.sign = part.real(self.real, False), "+"
        body = real + part.real(self.imag, False) + "j"
        return spec.padded("", body if spec.kind else f"({body})")


def percent_text(kind: str, value: Any, of_bytes: bool) -> str:
    if kind == "c":
        if isinstance(value, (bytes, bytearray) if of_bytes else str) and len(value) == 1:
            return chr(ord(value))
        if of_bytes and not 0 <= range(value).stop < 256:
            raise OverflowError("%c arg not in range(256)")
        return character(range(value).stop)
    if of_bytes and kind in "sb":
        return "".join(
            map(chr, value.__bytes__() if hasattr(value, "__bytes__") else bytes(memoryview(value)))
        )
    return str(value) if kind == "s" else repr(value) if kind == "r" and not of_bytes else ascii(value)


def percent_field(spec: Spec, flags: str, value: Any, of_bytes: bool) -> str:
    kind = spec.kind
    spec.align = "<" if "-" in flags else ">"
    if kind in "acrs" + "b" * of_bytes:
        return spec.padded("", percent_text(kind, value, of_bytes)[: None if kind == "c" else spec.precision])
    if kind not in "diuoxXeEfFgG":
        raise ValueError(f"unsupported format character {kind!r}")
    spec.sign, spec.alternate = "+" if "+" in flags else " " if " " in flags else "", "#" * ("#" in flags)
    if "0" in flags and "-" not in flags:
        spec.fill, spec.align = "0", "="
    conversion = "__index__" if kind in "oxX" else "__int__" if kind in "diu" else "__float__"
    if not hasattr(type(value), conversion) and not hasattr(type(value), "__index__"):
        wanted = "an integer" if kind in "oxX" else "a real number"
        raise TypeError(f"%{kind} format: {wanted} is required, not {type(value).__name__}")
    return (
        spec.real(float(value), False) if kind in "eEfFgG" else spec.integer(int(value), spec.precision or 0)
    )


def percent(template: str, given: Any, of_bytes: bool) -> str:
    is_mapping = hasattr(type(given), "__getitem__") and not isinstance(
        given, (tuple, str, *(bytes, bytearray) * of_bytes)
    )
    waiting, reader, done = list(given[::-1]) if isinstance(given, tuple) else [given], Reader(template), ""

    def next_value() -> Any:
        if not waiting:
            raise TypeError("not enough arguments for format string")
        return waiting.pop()

    def count() -> int:
        number = next_value() if reader.take("*") else int(reader.take_all(DIGITS) or 0)
        if not isinstance(number, int):
            raise TypeError("* wants int")
        return number

    while True:
        text, found, reader.rest = reader.rest.partition("%")
        done += text
        if not found:
            break
        if reader.take("%"):
            done += "%"
            continue
        if reader.take("("):
            if not is_mapping:
                raise TypeError("format requires a mapping")
            key = ""
            while key.count(")") <= key.count("("):
                if not reader.rest:
                    raise ValueError("incomplete format key")
                key += reader.take(reader.rest)
            waiting = [given[bytes(map(ord, key[:-1])) if of_bytes else key[:-1]]]
        spec, flags, width = Spec(), reader.take_all("-+ #0"), count()
        spec.width, spec.precision = abs(width), max(0, count()) if reader.take(".") else None
        reader.take("hlL")
        spec.kind = reader.take(reader.rest)
        if not spec.kind:
            raise ValueError("incomplete format")
        done += percent_field(spec, flags + "-" * (width < 0), next_value(), of_bytes)
    if waiting and not is_mapping:
        raise TypeError("not all arguments converted during string formatting")
    return done


def checking_conversions(method: Any) -> Any:
    def checked(self: str, /, *values: Any, **named: Any) -> Any:
        if "!" in self:
            import _string  # type: ignore[import-not-found]

            for *_, conversion in _string.formatter_parser(self):
                if conversion not in (None, "a", "r", "s"):
                    raise ValueError(f"Unknown conversion specifier {conversion}")
        return method(self, *values, **named)

    return checked


@corrects(str)
class Str:
    format = checking_conversions(str.format)
    format_map = checking_conversions(str.format_map)

    def __format__(self: Any, text: Any, /) -> Any:
        if text == "":
            return str(self)
        spec = Spec().read(text, "<")
        spec.allow("s", self)
        is_numeric = (
            spec.sign or spec.no_negative_zero or spec.alternate or spec.grouping or spec.align == "="
        )
        spec.refuse(is_numeric, "text has no sign, 'z', '#', '=' or grouping")
        return spec.padded("", str.__getitem__(self, slice(spec.precision)))

    def __mod__(self: Any, values: Any, /) -> str:
        return percent(self, values, False)


def bytes_percent(self: Any, values: Any, /) -> Any:
    kind = bytes if isinstance(self, bytes) else bytearray
    return kind(map(ord, percent("".join(map(chr, self)), values, True)))


@corrects(bytes)
class Bytes:
    __mod__ = bytes_percent


@corrects(bytearray)
class ByteArray:
    __mod__ = bytes_percent
