"""`Model`: the learned definitions of one or more concepts, and what is needed to go on learning them."""

from conceptlearn.model.model import Model

__all__ = ["Model"]
