"""`deque.remove`, and the views of `OrderedDict`, which CPython writes in C."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, corrects, module

native_remove: Any = module.deque.remove


@corrects(module.deque)
class Deque:
    def remove(self: Any, value: Any, /) -> None:
        native_remove(self, value)


for part in ("Keys", "Values", "Items"):
    view = getattr(module, f"_OrderedDict{part}View")
    view.__name__ = view.__qualname__ = f"odict_{part.lower()}"
    view.__repr__ = lambda self: f"{type(self).__name__}({list(self)!r})"
