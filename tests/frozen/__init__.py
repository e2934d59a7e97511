"""Models of every format, as earlier releases wrote them. Add to them; never write one again.

NAME.concept is a model. NAME.json names its method and its file of questions, and has the answers that it gave.
"""

import json
from pathlib import Path

import conceptlearn as cl

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("*.json"))


def record_of(name):
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))


def model_of(name):
    return cl.load(FOLDER / f"{name}.concept")


def questions_for(name):
    return cl.read(FOLDER / record_of(name)["questions"], known=model_of(name).vocabulary)
