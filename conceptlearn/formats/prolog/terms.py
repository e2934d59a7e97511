"""The spelling of terms, for the benchmarks."""

from conceptlearn.core.prolog_syntax import spell_term as spell_term
