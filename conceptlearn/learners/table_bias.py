"""What a bias beside a table, such as `max_body(2)` or `body_pred(age, 2)`, asks of the table learners."""

from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.table import Table


def stated_limits(background: Background) -> list[str]:
    """The limits on a definition's length and words, as a bias file writes them."""
    if (bias := background.bias) is None:
        return []
    limits = {"max_body": bias.max_body, "max_vars": bias.max_vars, "max_clauses": bias.max_clauses}
    stated = [f"{name}({limit})" for name, limit in limits.items() if limit is not None]
    return stated if bias.body is None else [*stated, "body_pred"]


def with_allowed_columns(table: Table, background: Background) -> Table:
    """Where the bias lists the predicates that a rule may use, the other columns are left out."""
    if background.bias is None or background.bias.body is None:
        return table
    allowed = {name for name, _ in background.bias.body}
    unlisted = {name: "the bias does not list it" for name in table.columns if name not in allowed}
    return replace(table, left_out={**table.left_out, **unlisted})
