"""Inductive logic programming (ILP) by minimum description length (MDL): the shortest program, errors included.

A *component* is a connected group of conditions that shares only the head's variables with the rest of a rule. So a
rule covers the AND of its components' coverage bitsets, and a program the OR of its rules'. Only components are matched
against the facts.

`induction.py` is the way in. There are two places to extend it. `refiners.py` lists the refinement operators that make
components. A `ProgramSearch` (`search.py`) makes programs of them: see `covering.py` and `recursion.py`.
"""
