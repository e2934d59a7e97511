"""A package's public names, each imported when it is first used."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any


def names_on_demand(
    package: dict[str, Any], modules: Sequence[str]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` for a package whose `__all__` is found in these modules, lightest first."""

    def find(name: str) -> object:
        for module in modules if name in package["__all__"] else ():
            if found := getattr(import_module(f"conceptlearn.{module}"), name, None):
                return package.setdefault(name, found)
        raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")

    return find, lambda: sorted({*package, *package["__all__"]})
