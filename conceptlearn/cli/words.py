"""`conceptlearn words`"""

import conceptlearn as cl


def words(model: str, /) -> None:
    """Print a model as sentences.

    Example: `conceptlearn words examples/tower.concept`

    Parameters
    ----------
    model
        A saved model, or a file with a hand-written `concept`, `predict` or `rule`.
    """
    print(cl.load(model).in_words())
