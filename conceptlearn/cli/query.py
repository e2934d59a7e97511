"""`conceptlearn query`"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import numpy as np
from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.cli.options import DEFAULT_READING, File, Json, Reading, read_and_warn
from conceptlearn.cli.output import note
from conceptlearn.core.quoting import counted
from conceptlearn.core.terms import Term, spell

if TYPE_CHECKING:
    from conceptlearn.logic.query import Answers

_LINES_AT_A_TIME = 2**16
_MAX_UNDECIDED = 10


def query(
    *files: File,
    goal: Annotated[str, Parameter(allow_leading_hyphen=True)],
    why: bool = False,
    json: Json = False,
    reading: Reading = DEFAULT_READING,
) -> int:
    """Answer a goal from the files' facts and rules.

    Example: `conceptlearn query examples/safe-to-stack.concept --goal 'weight(?x, ?w)' --why`

    Parameters
    ----------
    goal
        Conditions as in a rule's body, with a variable for each thing to find.
    why
        Show each answer's proof or, if there is no answer, the nearest failure.
    """
    data = read_and_warn(files, reading.conventions())
    answers = cl.query(data, goal)
    for at, text in enumerate(_texts(answers, json, 1 if why else _LINES_AT_A_TIME)):
        if why:
            proof = "\n".join(map(str, answers.why(at)))
            text = _with_proof(text, proof) if json else f"{text}{indent(proof, '  ')}\n"
        sys.stdout.write(text)
    undecided = answers.undecided
    if undecided and answers.columns:
        note(f"{counted(len(undecided), 'more answer' if answers else 'answer')} would turn on an unknown:")
        note(indent(next(_texts(undecided, False, _MAX_UNDECIDED)), "  ").rstrip())
    if not answers:
        failure = str(answers.why_not()) if why else ""
        (note if json else print)(f"{'maybe' if undecided else 'no'}\n{indent(failure, '  ')}".rstrip())
        note(*answers.strangers)
    return 0 if answers else 1


def _texts(answers: Answers, as_json: bool, lines: int) -> Iterator[str]:
    """The answers, in chunks of so many lines. For speed, each distinct term is spelled once for each variable."""

    def cell(name: str, term: Term) -> str:
        return f"{_json(name)}: {_json(term)}" if as_json else f"?{name} = {spell(term)}"

    names = [variable.name for variable in answers.query.variables]
    places = [example.name for example in answers.query.examples[1:]]
    if as_json:
        key, comma = "example" if "example" not in names else "in example", ", " if names else ""
        opening, ends = "{", ["}\n", *(f"{comma}{cell(key, place)}}}\n" for place in places)]
    else:
        opening, ends = "" if names else "yes", ["\n", *(f" (in {place})\n" for place in places)]
    pieces = [
        [f"{', ' if at else opening}{cell(name, term)}" for term in answers.terms] for at, name in enumerate(names)
    ]
    pieces.append(ends if names else [opening + end for end in ends])
    spelled = [np.array(piece, object) for piece in pieces]
    for start in range(0, len(answers), lines):
        rows = slice(start, start + lines)
        cells = [texts[column[rows]] for texts, column in zip(spelled, [*answers.columns, answers.scenes], strict=True)]
        yield "".join(np.column_stack(cells).ravel().tolist())


def _json(term: Term) -> str:
    return json.dumps(term if isinstance(term, str | int | float) else spell(term), ensure_ascii=False)


def _with_proof(line: str, proof: str) -> str:
    record = json.loads(line)
    return json.dumps(record | {"why" if "why" not in record else "the proof": proof}, ensure_ascii=False) + "\n"
