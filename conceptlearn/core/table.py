"""A table, kept in columns. A row is an example whose only object is itself."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.terms import Term


@dataclass(frozen=True, eq=False)
class Words:
    """A column of names: each row's place in `values`, where `UNKNOWN` may stand too."""

    values: tuple[Term, ...]
    codes: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Amounts:
    """A column of numbers, or of dates as days since 1970. NaN is unknown."""

    amounts: NDArray[np.float64]
    is_date: bool = False


Column: TypeAlias = Words | Amounts
