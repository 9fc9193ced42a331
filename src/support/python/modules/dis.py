"""As much of `dis` as `inspect` needs to be imported."""

COMPILER_FLAG_NAMES = {
    1 << bit: name
    for bit, name in enumerate(
        "OPTIMIZED NEWLOCALS VARARGS VARKEYWORDS NESTED GENERATOR NOFREE COROUTINE ITERABLE_COROUTINE "
        "ASYNC_GENERATOR".split()
    )
}
