"""The functions that CPython writes in C, where their twins in Python differ."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, module

library_wrapper: Any = module._lru_cache_wrapper
library_key: Any = module.cmp_to_key


def cache_wrapper(function: Any, *settings: Any) -> Any:
    if not callable(function):
        raise TypeError("the first argument must be callable")
    return library_wrapper(function, *settings)


def cmp_to_key(mycmp: Any) -> Any:
    key = library_key(mycmp)
    return lambda obj: key(obj)


module._lru_cache_wrapper, module.cmp_to_key = cache_wrapper, cmp_to_key
