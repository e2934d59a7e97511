"""The libraries that only some users install."""

from importlib import import_module
from types import ModuleType

from conceptlearn.core.errors import InputError


def library(module: str, extra: str, file: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"{file}: to read {extra} files, run: pip install 'conceptlearn[{extra}]'") from None
