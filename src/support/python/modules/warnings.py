"""The library's warnings change no result, and a template has nowhere to send them."""


def warn(*arguments: object, **options: object) -> None:
    pass


_deprecated = warn
