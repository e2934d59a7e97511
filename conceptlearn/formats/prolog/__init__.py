"""The Prolog files of the ILP systems Popper and Aleph.

`clauses` cuts a text into clauses, `clause_kinds` sorts them into facts, examples, a `program` and a language `bias`,
and the `reader` joins those into a data set.
"""
