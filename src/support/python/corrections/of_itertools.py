"""`count`, which makes a plain integer of its start."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, module

native_count: Any = module.count


def count(start: Any = 0, step: Any = 1) -> Any:
    is_plain = isinstance(start, int) and isinstance(step, int) and step == 1
    return native_count(int(start) if is_plain else start, step)


module.count = count
