"""Pictures of examples, definitions, proofs and curves. They are written as DOT, which Graphviz renders."""

from conceptlearn.pictures.drawing import draw
from conceptlearn.pictures.picture import Picture

__all__ = ["Picture", "draw"]
