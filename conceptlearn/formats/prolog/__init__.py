"""Prolog in and out: the files of Popper and Aleph, and models as programs for SWI-Prolog.

`clauses` cuts a text into clauses, which `plain` or `parsing` reads; `reading` sorts them into
facts, examples, `rules` and `bias`. `exporting` is the way back.
"""
