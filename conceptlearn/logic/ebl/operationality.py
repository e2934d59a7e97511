"""The operationality criterion of EBG: which conditions a learned rule may be stated in."""

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Kind, Link
from conceptlearn.logic.ebl.regression import Atom
from conceptlearn.logic.theory import Theory, user_name


class Operationality:
    """The predicates that are declared `operational` or, if none is, those that the user wrote no rules for.

    Functions and procedures are always operational.
    """

    def __init__(self, theory: Theory) -> None:
        self._theory, self._declared = theory, theory.vocabulary.operational
        self._defined = {(rule.name, len(rule.head)) for rule in theory.background.rules}

    def has_rules(self, signature: Signature) -> bool:
        return (user_name(signature[0]), signature[1]) in self._defined

    def allows(self, signature: Signature) -> bool:
        name = user_name(signature[0])
        if name in self._theory.functions or signature in self._theory.procedures:
            return True
        return name in self._declared if self._declared else not self.has_rules(signature)

    def keeps(self, atom: Atom) -> bool:
        """Whether the condition may stand whole."""
        if isinstance(atom, Kind) and atom.kinds <= self._declared:
            return True
        if isinstance(atom, Link):
            return self.allows((atom.name, len(atom.args)))
        return all(self.allows(used) for used, _ in self._theory.mentioned([atom]))
