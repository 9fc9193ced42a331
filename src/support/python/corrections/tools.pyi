from collections.abc import Callable
from typing import Any as Any

module: Any
"""The module that is being mended."""

def corrects(kind: Any) -> Callable[[type], None]:
    """Decorates a class whose methods replace those of `kind`."""

def refusal(what: str) -> BaseException:
    """An exception that fails the run, even if it is caught."""

def fixed(x: float, places: int) -> str:
    """Rounded exactly, with ties to even."""

def scientific(x: float, places: int) -> str:
    """The same, as in `1.50e-7`."""
