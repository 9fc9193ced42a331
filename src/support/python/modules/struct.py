"""`struct`, over the four names that `packing.rs` has defined."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    error: type[Exception]
    _size: Callable[[bytes], int]
    _pack: Callable[..., bytes]
    _unpack: Callable[[bytes, bytes], tuple[Any, ...]]
del TYPE_CHECKING

__all__ = ["Struct", "calcsize", "error", "iter_unpack", "pack", "pack_into", "unpack", "unpack_from"]


class Struct:
    def __init__(self, format: str | bytes) -> None:
        if not isinstance(format, (str, bytes)):
            raise TypeError(f"Struct() argument 1 must be a str or bytes object, not {type(format).__name__}")
        self._bytes = format.encode("ascii") if isinstance(format, str) else format
        self.format = self._bytes.decode("latin-1")
        # The interpreter stops at a character that it does not know.
        if set(self.format[self.format[:1] in "@=<>!" :]) - set("xcbB?hHiIlLqQnNefdspP0123456789 \t\n\r"):
            raise error("bad char in struct format")
        self.size = _size(self._bytes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.format!r})"

    def _part(self, buffer: Any, offset: int) -> memoryview:
        whole = memoryview(buffer).cast("B")
        start = offset + len(whole) if offset < 0 else offset
        if start < 0 or start + self.size > len(whole):
            raise error(f"{self.size} bytes at offset {offset} do not fit a buffer of {len(whole)} bytes")
        return whole[start : start + self.size]

    def pack(self, *values: Any) -> bytes:
        codes, count = "", ""
        for c in self.format.lstrip("@=<>!").translate({ord(c): None for c in " \t\n\r"}):
            if not c.isdigit():
                codes += c * (0 if c == "x" else 1 if c in "sp" else int(count or 1))
            count = count + c if c.isdigit() else ""
        if len(codes) != len(values):
            raise error(f"pack expected {len(codes)} items for packing (got {len(values)})")
        return _pack(self._bytes, *[self._narrowed(*pair) for pair in zip(codes, values, strict=True)])

    def _narrowed(self, code: str, value: Any) -> Any:
        """The interpreter rounds a half twice, and makes a float that is too large infinite."""
        if code not in "ef" or not isinstance(value, (int, float)) or not 0 < abs(value) < float("inf"):
            return value
        if code == "f" and abs(value) >= 2.0**128 - 2.0**103 and self.format[0] in "=<>!":
            raise OverflowError("float too large to pack with f format")
        step = 2.0 ** max(int(float(value).hex().partition("p")[2]) - 10, -24)
        return round(value / step, 0) * step if code == "e" else value

    def pack_into(self, buffer: Any, offset: int, /, *values: Any) -> None:
        self._part(buffer, offset)[:] = self.pack(*values)

    def unpack(self, buffer: Any, /) -> tuple[Any, ...]:
        return _unpack(self._bytes, bytes(memoryview(buffer)))

    def unpack_from(self, buffer: Any, offset: int = 0) -> tuple[Any, ...]:
        return self.unpack(self._part(buffer, offset))

    def iter_unpack(self, buffer: Any, /) -> Iterator[tuple[Any, ...]]:
        length = memoryview(buffer).nbytes
        if self.size == 0 or length % self.size:
            raise error(f"iterative unpacking requires a buffer of a multiple of {self.size} bytes")
        return (self.unpack_from(buffer, offset) for offset in range(0, length, self.size))


def calcsize(format: str | bytes, /) -> int:
    return Struct(format).size


def pack(format: str | bytes, /, *values: Any) -> bytes:
    return Struct(format).pack(*values)


def pack_into(format: str | bytes, buffer: Any, offset: int, /, *values: Any) -> None:
    Struct(format).pack_into(buffer, offset, *values)


def unpack(format: str | bytes, buffer: Any, /) -> tuple[Any, ...]:
    return Struct(format).unpack(buffer)


def unpack_from(format: str | bytes, /, buffer: Any, offset: int = 0) -> tuple[Any, ...]:
    return Struct(format).unpack_from(buffer, offset)


def iter_unpack(format: str | bytes, buffer: Any, /) -> Iterator[tuple[Any, ...]]:
    return Struct(format).iter_unpack(buffer)
