"""Division, rounding, sums, powers and complex numbers."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, corrects, fixed, module

INFINITY = float("inf")
native_remainder: Any = float.__mod__
native_power: Any = float.__pow__
native_division: Any = int.__truediv__
native_float_rounding: Any = float.__round__
native_sum: Any = sum


def is_finite(x: float) -> bool:
    return abs(x) < INFINITY


def is_negative(x: float) -> bool:
    return x < 0 or (x == 0 and repr(x) == "-0.0")


def floor_division(x: float, y: float) -> tuple[float, float]:
    if y == 0:
        raise ZeroDivisionError("division by zero")
    if not is_finite(x) or y != y:
        return float("nan"), float("nan")
    # The interpreter is right where neither is negative.
    rest = native_remainder(abs(x), abs(y)) * (-1.0 if x < 0 else 1.0)
    quotient = (x - rest) / y
    if rest == 0:
        rest = -0.0 if y < 0 else 0.0
    elif (y < 0) != (rest < 0):
        rest, quotient = rest + y, quotient - 1.0
    if quotient == 0:
        return -0.0 if is_negative(x / y) else 0.0, rest
    if is_finite(quotient):
        whole = float(quotient.__floor__())
        quotient = whole + 1.0 if quotient - whole > 0.5 else whole
    return quotient, rest


def real_power(x: float, y: float) -> Any:
    if y == 0:
        return 1.0
    if x == 0 and not y.is_integer():
        x = 0.0
    if -INFINITY < x < 0 and is_finite(y) and not y.is_integer():
        return complex_power(complex(x), complex(y))
    result = native_power(x, y)
    if abs(result) == INFINITY and is_finite(x) and is_finite(y):
        raise OverflowError(34, "Numerical result out of range")
    return result


def operators(operation: Any, kinds: Any, convert: Any) -> tuple[Any, Any]:
    """The method for an operator, and the one for when the operands are the other way round."""

    def forward(self: Any, other: Any, modulus: Any = None, /) -> Any:
        if modulus is not None or not isinstance(other, kinds):
            return NotImplemented
        return operation(convert(self), convert(other))

    def reflected(self: Any, other: Any, modulus: Any = None, /) -> Any:
        return forward(other, self, modulus) if isinstance(other, kinds) else NotImplemented

    return forward, reflected


def as_float(x: Any) -> float:
    return float.__float__(x) if isinstance(x, float) else int.__float__(x)


def real_operators(operation: Any) -> tuple[Any, Any]:
    return operators(operation, (int, float), as_float)


def round_integer(n: int, digits: int) -> int:
    if digits >= 0:
        return n
    unit: int = 10 ** min(-digits, n.bit_length() + 1)
    whole, rest = divmod(n, unit)
    return (whole + (2 * rest + (whole & 1) > unit)) * unit


@corrects(float)
class Float:
    __mod__, __rmod__ = real_operators(lambda x, y: floor_division(x, y)[1])
    __floordiv__, __rfloordiv__ = real_operators(lambda x, y: floor_division(x, y)[0])
    __divmod__, __rdivmod__ = real_operators(floor_division)
    __pow__, __rpow__ = real_operators(real_power)

    def __round__(self: Any, ndigits: Any = None, /) -> Any:
        if ndigits is None:
            return native_float_rounding(self)
        x, digits = as_float(self), range(ndigits).stop
        if not is_finite(x) or digits > 330:
            return x
        if digits >= 0:
            return float(fixed(x, digits))
        # A tenth beyond the whole part tips a tie, as any fraction does.
        tenths = int(abs(x)) * 10 + (not x.is_integer())
        return (round_integer(tenths, digits - 1) // 10) * (-1.0 if is_negative(x) else 1.0)


def integer_division(a: int, b: int) -> Any:
    quotient = native_division(a, b)
    return -0.0 if quotient == 0 and (a < 0) != (b < 0) else quotient


@corrects(int)
class Int:
    __truediv__, __rtruediv__ = operators(integer_division, int, int.__index__)

    def __round__(self: Any, ndigits: Any = None, /) -> int:
        return round_integer(int.__add__(self, 0), 0 if ndigits is None else range(ndigits).stop)


def complex_sum(a: Any, b: Any, sign: float) -> complex:
    if not isinstance(b, complex):
        return complex(a.real + sign * b, a.imag)
    return complex(
        a.real + sign * b.real, a.imag + sign * b.imag if isinstance(a, complex) else sign * b.imag
    )


def complex_product(a: Any, b: Any) -> complex:
    if not isinstance(a, complex):
        a, b = b, a
    if not isinstance(b, complex):
        return complex(a.real * b, a.imag * b)
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def complex_quotient(a: Any, b: Any) -> complex:
    if not isinstance(b, complex):
        return complex(a.real / b, a.imag / b)
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        scale = b.real + b.imag * ratio
        real, imag = (
            (a.real + a.imag * ratio, a.imag - a.real * ratio) if isinstance(a, complex) else (a, -a * ratio)
        )
    else:
        ratio = b.real / b.imag
        scale = b.real * ratio + b.imag
        real, imag = (
            (a.real * ratio + a.imag, a.imag * ratio - a.real) if isinstance(a, complex) else (a * ratio, -a)
        )
    return complex(real / scale, imag / scale)


def complex_power(a: complex, b: complex) -> complex:
    if b.imag == 0 and abs(b.real) <= 100 and b.real.is_integer():
        result, count = 1 + 0j, int(abs(b.real))
        while count:
            result, a, count = result * a if count & 1 else result, a * a, count >> 1
        result = result if b.real > 0 else (1 + 0j) / result
    elif a == 0:
        if b.imag != 0 or b.real < 0:
            raise ZeroDivisionError("zero to a negative or complex power")
        result = 0j
    else:
        import math

        angle = math.atan2(a.imag, a.real)
        length, phase = math.pow(abs(a), b.real), angle * b.real
        if b.imag != 0:
            length, phase = length * math.exp(-angle * b.imag), phase + b.imag * math.log(abs(a))
        if abs(phase) == INFINITY:
            raise ZeroDivisionError("zero to a negative or complex power")
        result = complex(length * math.cos(phase), length * math.sin(phase))
    if INFINITY in (abs(result.real), abs(result.imag)):
        raise OverflowError("complex exponentiation")
    return result


def complex_operators(operation: Any) -> tuple[Any, Any]:
    return operators(operation, (int, float, complex), lambda x: x if isinstance(x, complex) else as_float(x))


@corrects(complex)
class Complex:
    __add__, __radd__ = complex_operators(lambda a, b: complex_sum(a, b, 1.0))
    __sub__, __rsub__ = complex_operators(lambda a, b: complex_sum(a, b, -1.0))
    __mul__, __rmul__ = complex_operators(complex_product)
    __truediv__, __rtruediv__ = complex_operators(complex_quotient)
    __pow__, __rpow__ = complex_operators(lambda a, b: complex_power(complex(a), complex(b)))

    def __repr__(self: Any) -> str:
        real, imag = repr(self.real).removesuffix(".0"), repr(self.imag).removesuffix(".0")
        return imag + "j" if real == "0" else f"({real}{'' if imag[0] == '-' else '+'}{imag}j)"


def add_with_care(total: float, lost: float, x: float) -> tuple[float, float]:
    """Also keeps count of what rounding has lost, as CPython's `sum` does."""
    new = total + x
    return new, lost + ((total - new) + x if abs(total) >= abs(x) else (x - new) + total)


def settled(total: float, lost: float) -> float:
    return total + lost if lost and is_finite(lost) else total


def compensated_sum(iterable: Any, /, start: Any = 0) -> Any:
    items, total = iter(iterable), native_sum((), start)
    if type(total) is int:
        for item in items:
            total = total + item
            if type(total) is not int or not -(2**63) <= total < 2**63:
                break
    if type(total) is float:
        lost = 0.0
        for item in items:
            if type(item) is not float and not isinstance(item, int):
                total, lost = settled(total, lost) + item, 0.0
                break
            total, lost = add_with_care(total, lost, as_float(item))
        else:
            return settled(total, lost)
    if type(total) is complex:
        real, imag = (total.real, 0.0), (total.imag, 0.0)
        for item in items:
            if not isinstance(item, (int, float, complex)):
                return native_sum(items, complex(settled(*real), settled(*imag)) + item)
            real = add_with_care(*real, float(item.real))
            imag = add_with_care(*imag, item.imag) if isinstance(item, complex) else imag
        return complex(settled(*real), settled(*imag))
    for item in items:
        total = total + item
    return total


compensated_sum.__name__ = compensated_sum.__qualname__ = "sum"
module.sum = compensated_sum
