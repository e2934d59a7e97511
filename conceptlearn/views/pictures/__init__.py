"""Pictures of examples, definitions, proofs and curves. They are written as DOT, which Graphviz renders."""

from conceptlearn.views.pictures.drawing import draw
from conceptlearn.views.pictures.picture import Picture

__all__ = ["Picture", "draw"]
