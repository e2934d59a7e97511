"""Numeric laws from measurements, after BACON (Langley, Simon, Bradshaw and Zytkow, 1987)."""

from conceptlearn.discovery.laws.finding import Laws, find_laws
from conceptlearn.discovery.laws.law import Law

__all__ = ["Law", "Laws", "find_laws"]
