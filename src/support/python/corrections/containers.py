"""The methods of sets and ranges."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tools import Any, corrects

native_index: Any = range.index


def taking_one(method: Any) -> Any:
    return lambda self, other, /: method(self, other)


@corrects(set)
class Set:
    symmetric_difference = taking_one(set.symmetric_difference)
    symmetric_difference_update = taking_one(set.symmetric_difference_update)

    def pop(self: Any) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        first = next(iter(self))
        set.remove(self, first)
        return first


@corrects(frozenset)
class FrozenSet:
    symmetric_difference = taking_one(frozenset.symmetric_difference)


@corrects(range)
class Range:
    def index(self: Any, value: Any, /) -> Any:
        return native_index(self, value) if type(value) is int else list(self).index(value)
