"""What the grammar's rules for `weights` stand for. A method is named after its rule."""

from __future__ import annotations

from conceptlearn.core.weights import Measure, Weight, Weights
from conceptlearn.language.condition_meaning import Conditions
from conceptlearn.language.decision_meaning import DecisionMeaning, parted
from conceptlearn.language.statements import Named, WeightsStatement
from conceptlearn.language.words import Token


class WeightsMeaning(DecisionMeaning):
    def weights(self, head: Token, favoured: Token | None, *lines: Weight | Token) -> WeightsStatement:
        thresholds = [line for line in lines if isinstance(line, Token)]
        for extra in thresholds[1:]:
            self.page.error(extra.at, "these weights already have a threshold")
        name = None
        if favoured is not None:
            name = favoured.text if favoured.type == "NUMERAL" else str(favoured.value)
            self.notes.leaves.append(Named(name, favoured.at))
        (target, args), terms = parted(head), tuple(line for line in lines if isinstance(line, Weight))
        threshold = thresholds[0].value if thresholds else 0
        defined = Weights(target, name, terms, threshold, args, self.page.place(head.at))
        return WeightsStatement(defined, self.notes, head.at)

    def measure_weight(self, addend: Token, spread: Token | None) -> Weight:
        if spread is not None and spread.value <= 0:
            self.page.error(spread.at, "a spread is above 0")
        amount, attribute, fallback = addend.value
        return Weight(amount, Measure(attribute, fallback, spread.value if spread else None))

    def condition_weight(self, amount: Token, conditions: Conditions) -> Weight:
        return Weight(amount.value, conditions)

    def threshold(self, amount: Token) -> Token:
        return amount
