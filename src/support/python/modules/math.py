"""The functions of `math` that take integers or any number. `math.rs` has defined the rest."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    _float: Callable[[Any], float]
    _fsum: Callable[..., float]
    _ldexp: Callable[[Any, int], float]
    _log: Callable[[Any], float]
    _log2: Callable[[Any], float]
    _log10: Callable[[Any], float]
    _nextafter: Callable[[float, float, int | None], float]
    _sumprod: Callable[[list[float], list[float]], float]
    frexp: Callable[[float], tuple[float, int]]
    hypot: Callable[..., float]
del TYPE_CHECKING

e = 2.718281828459045
pi = 3.141592653589793
tau = 2 * pi
inf = float("inf")
nan = float("nan")


def _integer(n: Any) -> int:
    if not hasattr(type(n), "__index__"):
        raise TypeError(f"'{type(n).__name__}' object cannot be interpreted as an integer")
    return int(n.__index__())


def _natural(n: Any, name: str) -> int:
    whole = _integer(n)
    if whole < 0:
        raise ValueError(f"{name} must be a non-negative integer")
    return whole


def ceil(x: Any, /) -> Any:
    return (x if hasattr(type(x), "__ceil__") else _float(x)).__ceil__()


def floor(x: Any, /) -> Any:
    return (x if hasattr(type(x), "__floor__") else _float(x)).__floor__()


def trunc(x: Any, /) -> Any:
    if not hasattr(type(x), "__trunc__"):
        raise TypeError(f"type {type(x).__name__} doesn't define __trunc__ method")
    return x.__trunc__()


def ldexp(x: Any, i: int, /) -> float:
    if not isinstance(i, int):
        raise TypeError("Expected an int as second argument to ldexp.")
    return _ldexp(x, max(-(2**30), min(i, 2**30)))


def _logarithm(function: Callable[[Any], float], x: Any) -> float:
    # An integer may be too large for a float, and still have a logarithm.
    if not isinstance(x, int) or x < 2**1024 - 2**970:
        return function(x if not isinstance(x, int) or x > 0 else 0)
    shift = x.bit_length() - 64
    fraction, exponent = frexp(x / (1 << shift))
    return function(fraction) + function(2.0) * (exponent + shift)


def log(x: Any, base: Any = ..., /) -> float:
    return _logarithm(_log, x) if base is ... else _logarithm(_log, x) / _logarithm(_log, base)


def log2(x: Any, /) -> float:
    return _logarithm(_log2, x)


def log10(x: Any, /) -> float:
    return _logarithm(_log10, x)


def _gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


def gcd(*integers: Any) -> int:
    result = 0
    for n in integers:
        result = _gcd(result, _integer(n))
    return result


def lcm(*integers: Any) -> int:
    result = 1
    for n in map(_integer, integers):
        result = abs(result // _gcd(result, n) * n) if result and n else 0
    return result


def isqrt(n: Any, /) -> int:
    whole = _natural(n, "isqrt() argument")
    root = 1 << (whole.bit_length() + 1) // 2
    while root * root > whole:
        root = (root + whole // root) // 2
    return root


def prod(iterable: Iterable[Any], /, *, start: Any = 1) -> Any:
    for factor in iterable:
        start = start * factor
    return start


def factorial(n: Any, /) -> Any:
    if _integer(n) < 0:
        raise ValueError("factorial() not defined for negative values")
    return prod(range(2, _integer(n) + 1))


def perm(n: Any, k: Any = None, /) -> Any:
    if k is None:
        return factorial(n)
    n, k = _natural(n, "n"), _natural(k, "k")
    return 0 if k > n else prod(range(n - k + 1, n + 1))


def comb(n: Any, k: Any, /) -> Any:
    n, k = _natural(n, "n"), _natural(k, "k")
    return 0 if k > n else perm(n, min(k, n - k)) // factorial(min(k, n - k))


def fsum(seq: Iterable[Any], /) -> float:
    return _fsum(*seq)


def dist(p: Iterable[Any], q: Iterable[Any], /) -> float:
    p, q = tuple(p), tuple(q)
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    return hypot(*[_float(a) - _float(b) for a, b in zip(p, q, strict=True)])


def sumprod(p: Iterable[Any], q: Iterable[Any], /) -> Any:
    p, q = list(p), list(q)
    if len(p) != len(q):
        raise ValueError("Inputs are not the same length")

    def run_of(start: int, kinds: set[tuple[type, type]]) -> int:
        while start < len(p) and (type(p[start]), type(q[start])) in kinds:
            start += 1
        return start

    # CPython sums a first run of integers exactly, then a run with floats at triple precision.
    integers = run_of(0, {(int, int)})
    floats = run_of(integers, {(float, float), (float, int), (int, float), (float, bool), (bool, float)})
    total = sum([p[i] * q[i] for i in range(integers)])
    if floats > integers:
        total += _sumprod(*[[float(x) for x in side[integers:floats]] for side in (p, q)])
    for i in range(floats, len(p)):
        total = total + p[i] * q[i]
    return total


def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-09, abs_tol: Any = 0.0) -> bool:
    x, y, relative, absolute = map(_float, (a, b, rel_tol, abs_tol))
    if relative < 0 or absolute < 0:
        raise ValueError("tolerances must be non-negative")
    if x == y or inf in (abs(x), abs(y)):
        return x == y
    return abs(x - y) <= relative * max(abs(x), abs(y)) or abs(x - y) <= absolute


def nextafter(x: Any, y: Any, /, *, steps: Any = None) -> float:
    return _nextafter(x, y, None if steps is None else min(_natural(steps, "steps"), 2**64 - 1))
