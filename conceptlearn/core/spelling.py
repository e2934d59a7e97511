"""When a name needs quotes."""

import json
import re
from functools import lru_cache

_BARE_NAME = re.compile(r"\w[\w-]*")
_NUMBER = re.compile(r"\d+([eE]-?\d+)?")
_AMBIGUOUS_KEYWORDS = frozenset({"not", "like"})


@lru_cache(maxsize=4096)
def spell_name(name: str) -> str:
    """The name as it stands where that reads back as the same name, else in quotes.

    >>> print(spell_name("arch-1"), spell_name("007"), spell_name("very high"))
    arch-1 "007" "very high"
    """
    if _BARE_NAME.fullmatch(name) and not _NUMBER.fullmatch(name) and name not in _AMBIGUOUS_KEYWORDS:
        return name
    return quoted(name)


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=not name.isprintable())
