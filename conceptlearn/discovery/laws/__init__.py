"""Numeric laws from measurements, after BACON (Langley, Simon, Bradshaw and Zytkow, 1987)."""

from conceptlearn.discovery.laws.law import Law
from conceptlearn.discovery.laws.search import Laws, find_laws

__all__ = ["Law", "Laws", "find_laws"]
