"""A method's options: checking their names, and reading their values as the defaults' types."""

from collections.abc import Collection, Iterable, Mapping
from math import isfinite
from typing import Any

from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.terms import Term

_SWITCHES = {"on": True, "true": True, "yes": True, "1": True, "off": False, "false": False, "no": False, "0": False}


def check_names(given: Iterable[str], known: Collection[str], method: str) -> None:
    for name in given:
        if name not in known:
            hint = did_you_mean(name, known) or (f"; its options are {', '.join(known)}" if known else "; it has none")
            raise InputError(f"{method} has no option '{name}'{hint}")


def as_term(value: object) -> Term:
    """The form in which a value is saved. A list becomes text with commas.

    >>> as_term(False), as_term([1, -0.5]), as_term(3)
    ('off', '1,-0.5', 3)
    """
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str | int) or (isinstance(value, float) and isfinite(value)):
        return value
    return ",".join(map(str, value)) if isinstance(value, Iterable) else str(value)


def option_values(defaults: Mapping[str, Any], settings: Mapping[str, object]) -> dict[str, Any]:
    """Every option's value. A default that is a tuple of words lists the choices, and stands for the first."""
    values = {name: it[0] if _is_choice(it) else it for name, it in defaults.items()}
    return values | {name: _read(name, as_term(it), defaults[name]) for name, it in settings.items() if name in values}


def _is_choice(default: Any) -> bool:
    return isinstance(default, tuple) and bool(default) and isinstance(default[0], str)


def _read(name: str, value: Term, default: Any) -> Any:
    text = str(value).strip()
    if _is_choice(default):
        if text not in default:
            hint = did_you_mean(text, default) or f"; it is one of {', '.join(default)}"
            raise InputError(f"the option '{name}' cannot be '{text}'{hint}")
        return text
    if isinstance(default, bool):
        if text.lower() not in _SWITCHES:
            raise InputError(f"the option '{name}' is on or off, not '{text}'")
        return _SWITCHES[text.lower()]
    if isinstance(default, int | float):
        try:
            if isfinite(amount := type(default)(text)):
                return amount
        except ValueError:
            pass
        kind = "whole number" if isinstance(default, int) else "number"
        raise InputError(f"the option '{name}' is a {kind}, not '{text}'")
    return text if isinstance(default, str) else value
