"""`draw`: the one way in."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from conceptlearn.api import learn, query
from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Decision
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.evaluation.results import Evaluation
from conceptlearn.formats.in_memory import as_dataset
from conceptlearn.logic.ebl.operationality import Operationality
from conceptlearn.logic.proof import Proof
from conceptlearn.model import Model
from conceptlearn.views.pictures.concepts import block_panel, rule_panel
from conceptlearn.views.pictures.curves import curve_picture
from conceptlearn.views.pictures.hierarchies import proof_panel, taxonomy_panel
from conceptlearn.views.pictures.lessons import examples_picture, steps_picture
from conceptlearn.views.pictures.models import MAX_PARTS, model_panels, space_panel
from conceptlearn.views.pictures.panels import Panel, composed
from conceptlearn.views.pictures.picture import Picture
from conceptlearn.views.pictures.scenes import world_panel
from conceptlearn.views.pictures.trees import decision_panel

View: TypeAlias = Literal["examples", "definition", "steps", "space", "taxonomy"]


def draw(
    thing: object,
    *,
    view: View | None = None,
    model: Model | None = None,
    goal: str | None = None,
    method: str | None = None,
) -> Picture:
    """A picture of an example, data set, block, rule, decision, model, proof, vocabulary or evaluation.

    `model` marks its verdicts on the examples, and `goal` draws a proof from the data. `view` picks another
    side of a data set or model. Where that means learning from the data, it is done by `method`.

    >>> import conceptlearn as cl
    >>> "must not touches" in cl.draw(cl.parse("concept apart { must not touches(?a, ?b) }")).dot
    True
    """
    if view not in (None, *get_args(View)):
        raise InputError(f"there is no view '{view}'; there are {', '.join(get_args(View))}")
    if (model is not None) + (goal is not None) + (view not in (None, "examples")) > 1:
        raise InputError("a picture has a model's verdicts, a goal's proof or another view, but only one of them")
    if isinstance(thing, Example):
        thing = [thing]
    if isinstance(thing, Table) or (isinstance(thing, list | tuple) and all(isinstance(it, Example) for it in thing)):
        thing = as_dataset(thing)
    if isinstance(thing, Dataset):
        return _of_data(thing, view, model, method) if goal is None else _of_goal(thing, goal)
    if model is not None or goal is not None or (view and not isinstance(thing, Model)):
        raise InputError(f"a {type(thing).__name__} is drawn as it is, with no model, goal or view")
    if isinstance(thing, Model):
        return _of_model(thing, view)
    return curve_picture(thing) if isinstance(thing, Evaluation) else composed([_panel(thing)])


def is_model(data: Dataset) -> bool:
    """Whether the files define something, rather than only teach it."""
    return data.saved.format is not None or bool(
        data.blocks or data.saved.decisions or data.saved.weights or data.saved.learned
    )


def _panel(thing: object) -> Panel:
    match thing:
        case Block():
            return block_panel(thing)
        case Rule():
            return rule_panel(thing)
        case Decision():
            return decision_panel(thing)
        case Proof():
            return proof_panel([thing])
        case Vocabulary():
            return taxonomy_panel(thing)
        case [*parts] if proofs := [part for part in parts if isinstance(part, Proof)]:
            return proof_panel(proofs)
    raise InputError(f"there is no picture of a {type(thing).__name__}; draw an example, a data set or a model")


def _of_data(data: Dataset, view: View | None, model: Model | None, method: str | None) -> Picture:
    if view == "taxonomy":
        return composed([taxonomy_panel(data.vocabulary)])
    if view == "steps":
        return steps_picture(data.examples, method)
    if model is None and view != "examples" and is_model(data):
        return _of_model(Model.from_dataset(data), view)
    if view in ("definition", "space"):
        return _of_model(learn(data, method=method or ("version-space" if view == "space" else None)), view)
    if examples := (model.posed(data) if model else data).examples:
        return examples_picture(examples, model)
    if model or view:
        raise InputError("there are no examples to draw")
    if rules := data.background.rules:
        return _of_parts([rule_panel(rule, data.vocabulary.symmetric) for rule in rules[:MAX_PARTS]], len(rules))
    if data.background.world:
        return composed([world_panel(data.background)])
    if data.vocabulary.children:
        return composed([taxonomy_panel(data.vocabulary)])
    raise InputError("there is nothing to draw: no example, definition, fact or taxonomy")


def _of_model(model: Model, view: View | None) -> Picture:
    if view in ("examples", "steps", "taxonomy"):
        return _of_data(_kept(model), view, None, model.method or None)
    return composed([space_panel(model)]) if view == "space" else _of_parts(*model_panels(model))


def _kept(model: Model) -> Dataset:
    return Dataset(model.examples, Background(model.vocabulary))


def _of_parts(panels: Sequence[Panel], parts: int) -> Picture:
    return composed(panels, [f"The first {len(panels)} of {parts:,} parts."] if len(panels) < parts else [])


def _of_goal(data: Dataset, goal: str) -> Picture:
    if not (answers := query(data, goal)):
        raise NoAnswer(f"nothing proves {goal}; `query --why` shows the nearest failure")
    panel = proof_panel(answers.why(0), Operationality(answers.query.theory).keeps)
    return composed([panel], [f"The first of {len(answers):,} answers."] if len(answers) > 1 else [])
