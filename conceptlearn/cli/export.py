"""`conceptlearn export`"""

import conceptlearn as cl


def export(model: str, /, *, to: str) -> None:
    """Print a model in another language.

    Example: `conceptlearn export model.concept --to prolog`

    Parameters
    ----------
    model
        A saved model, or a file with a hand-written `concept`, `predict` or `rule`.
    to
        The language: `prolog`; for a table's model, `sql` or `python`; for a graph's, `sparql`, `owl` (in
        Turtle) or `rdfxml` (the same ontology in RDF/XML).
    """
    print(cl.export(model, to=to), end="")
