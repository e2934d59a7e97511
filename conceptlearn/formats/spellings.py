"""When two spellings are one value, or one column."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from conceptlearn.core.columns import Nominal
from conceptlearn.core.quoting import abridged
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary

_MAX_LISTED = 12
NARROW = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
"""The usual form of each full-width character, which East Asian keyboards type."""
_PLAIN = str.maketrans(NARROW | {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'})
ANSWERS = ("yes", "true", "y"), ("no", "false", "n")
"""The ways to say each, the best first."""
_BITS = "1", "0"
_ANSWERS_AND_BITS = {*ANSWERS[0], *ANSWERS[1], *_BITS}
MAX_WITH_ANSWERS = 50
"""A column with more values is not searched for spellings of yes and no."""
_PAIRS = ("yes", "no"), ("true", "false"), ("y", "n"), ("t", "f"), ("1", "0")
TRUTHS = {word: word == pair[0] for pair in _PAIRS for word in pair}
_SHORT_WORDS = ("no", "ok")
_INNER_CAPITAL = re.compile(r"aA|AAa")
_ALLELES = re.compile(r"(.)\1+|(?:(.)\2)+")
BLANK = r"(?i)^(n[./]?a\.?|<na>|na[nt]|null|\\n|missing|unknown|[-.\u2013\u2014]+|#n/a|#[a-z/0]+[!?])$"
"""What people, programs and spreadsheets write where a value is lacking."""


def folded(text: str) -> str:
    """What spellings of one value share. Single letters stay apart, since codes often use both cases."""
    return text if len(text) == 1 else _plain(text).casefold()


def _plain(text: str) -> str:
    """With single, ordinary spaces, and ordinary letters and quotes."""
    return " ".join((text if text.isascii() else text.translate(_PLAIN)).split())


def is_one_word(spellings: Iterable[str]) -> bool:
    """Whether spellings that differ only in letter case are plainly one word, and not codes in which case counts.

    >>> [is_one_word(it.split()) for it in ["red Red RED", "DE de", "iPhone iphone", "AA aa", "Co CO", "aBc AbC"]]
    [True, True, True, False, False, False]
    """
    forms = set(map(_plain, spellings))
    lower = min(forms).lower()
    letters = "".join(filter(str.islower, lower))
    if len(forms) == 1 or lower in _SHORT_WORDS:
        return True
    if _ALLELES.fullmatch(letters):
        return False
    if len(letters) <= 2:
        return all(form.islower() or form.isupper() for form in forms)
    return sum(not form.isupper() and bool(_INNER_CAPITAL.search(_cases(form))) for form in forms) <= 1


def _cases(text: str) -> str:
    return "".join("A" if it.isupper() else "a" if it.isalnum() else " " for it in text)


def case_variants(values: Iterable[Term]) -> list[list[str]]:
    """The groups of names that differ only in letter case."""
    groups: dict[str, list[str]] = {}
    for value in values:
        if isinstance(value, str):
            groups.setdefault(folded(value), []).append(value)
    return [group for group in groups.values() if len(group) > 1]


class Spellings:
    """Names whose spelling is settled, by a declaration or by a model."""

    def __init__(self, values: Iterable[Term]) -> None:
        self._exact = {str(value): value for value in values if isinstance(value, str | int | float)}
        self._alike: dict[str, list[Term]] = {}
        for text, value in self._exact.items():
            self._alike.setdefault(_likeness(text), []).append(value)

    def __bool__(self) -> bool:
        return bool(self._exact)

    def __contains__(self, value: Term) -> bool:
        return str(value) in self._exact

    def of(self, text: str, otherwise: str) -> Term:
        """The settled value that the text spells."""
        if text in self._exact:
            return self._exact[text]
        alike = self._alike.get(_likeness(text), [])
        return alike[0] if len(alike) == 1 else text if alike else otherwise


class KnownValues(Spellings):
    """The values of one column, and the other ways to write them. What a cell stands for depends on no other cell.

    With `is_complete`, they are all that the column is known to hold. A cell in another letter case is then the same
    value, unless the column `minds_case` or has values that differ only so. Otherwise the two must plainly be one word.

    >>> [KnownValues(["yes", "no"], True).of(cell, "other") for cell in ["Y", "FALSE", "1", "n/a", "maybe"]]
    ['yes', 'no', 'yes', <Unknown.UNKNOWN: '?'>, 'other']
    >>> KnownValues(["02134", "10001"]).of("2134", "other")
    '02134'
    """

    def __init__(self, values: Iterable[Term], is_complete: bool = False, minds_case: bool = False) -> None:
        super().__init__(values)
        self._is_complete = is_complete
        self._minds_case = minds_case or not is_complete or len(self._alike) < len(self._exact)
        self._padded: dict[str, list[Term]] = {}
        for text, value in self._exact.items():
            if text.startswith("0") and text.isdecimal():
                self._padded.setdefault(_unpadded(text), []).append(value)
        self._answers = self._ways_to_answer()

    @classmethod
    def declared(
        cls,
        attribute: str,
        vocabulary: Vocabulary,
        others: Iterable[Term] = (),
        is_complete: bool = False,
        minds_case: bool = False,
    ) -> KnownValues:
        """An attribute's listed values or, if it has none, every name in the taxonomy and the `others`."""
        if values := vocabulary.attributes.get(attribute, AttributeDomain()).values:
            return cls(values, is_complete=True)
        return cls([*vocabulary.kinds, *others], is_complete, minds_case)

    def of(self, text: str, otherwise: str) -> Term:
        if text in self._exact:
            return self._exact[text]
        likeness = _likeness(text)
        if alike := self._alike.get(likeness):
            is_recased = folded(text) == folded(str(alike[0]))
            is_apart = self._minds_case and is_recased and not is_one_word([text, str(alike[0])])
            return text if len(alike) > 1 or is_apart else alike[0]
        if len(padded := self._padded.get(likeness, [])) == 1:
            return padded[0]  # a spreadsheet or pandas has dropped the leading zeros
        if likeness.lower() in self._answers:
            return self._answers[likeness.lower()]
        return UNKNOWN if self._is_complete and re.match(BLANK, text) else otherwise

    def _ways_to_answer(self) -> dict[str, Term]:
        """Letters and digits are often codes, so they mean yes and no only in a column that says nothing else."""
        answers = [text for text in self._exact if text.lower() in TRUTHS]
        if not answers:
            return {}
        said = {text.lower() for text in answers}
        has_others = any(text not in answers and not re.match(BLANK, text) for text in self._exact)
        is_pair = self._is_complete and not has_others and any(said == set(pair) for pair in _PAIRS)
        has_codes = any(len(text) == 1 and text not in "yYnN" for text in self._exact)
        ways: dict[str, Term] = {}
        for word, truth in TRUTHS.items():
            meant = [text for text in answers if TRUTHS[text.lower()] == truth and (is_pair or len(text) > 1)]
            if len(meant) == 1 and (is_pair or len(word) > 1 or (word in "yn" and not has_codes)):
                ways[word] = self._exact[meant[0]]
        return ways


def respelt(words: Nominal, known: KnownValues) -> Nominal:
    """Each name as it is `known` or else, where several spellings are plainly one word, as most rows spell it."""
    values = list(words.values)
    if known:
        values = [it if it is UNKNOWN else known.of(str(it), str(it)) for it in values]
    words = words.renamed(values)
    commonest: dict[Term, Term] = {}
    if groups := case_variants(value for value in words.values if value not in known):
        rows = dict(zip(words.values, words.counts.tolist(), strict=True))
        for group in filter(is_one_word, groups):
            # Of spellings that are as common as each other, the one in lower case wins.
            commonest |= dict.fromkeys(group, max(group, key=lambda value: (rows[value], value)))
        words = words.renamed([commonest.get(value, value) for value in words.values])
    if all(value is UNKNOWN or str(value).lower() in _ANSWERS_AND_BITS for value in words.values):
        return with_one_yes_and_no(words, [value for value in words.values if value in known])
    return words


def confusable(values: Iterable[str], others: Iterable[str]) -> set[str]:
    """Those of the values that could be taken for one of the others, or are one of them."""
    likenesses = {_unpadded(_likeness(text)) for text in others}
    return {text for text in values if _unpadded(_likeness(text)) in likenesses}


def _unpadded(text: str) -> str:
    return text.lstrip("0") or "0" if text.isdecimal() else text


def _likeness(text: str) -> str:
    """`1.0` is the settled `1`, but `01` is not."""
    whole, point, fraction = text.partition(".")
    return whole if point and whole.lstrip("-").isdecimal() and set(fraction) == {"0"} else folded(text)


def with_one_yes_and_no(words: Nominal, settled: Collection[Term] = ()) -> Nominal:
    """`Y`, `true` and `Yes` as one value, unless they are `settled` apart.

    Beside other letters, or where nothing says the opposite, `Y` is only a code.
    Where nothing else occurs, 1 and 0 together are yes and no as well.
    """
    if len(words.values) > MAX_WITH_ANSWERS or len(settled) > MAX_WITH_ANSWERS:
        return words
    names = sorted(name for name in {*words.values, *settled} if isinstance(name, str))
    are_codes = any(len(name) == 1 and name.isalpha() and name not in "yYnN" for name in names)
    answers: Sequence[tuple[str, ...]] = ANSWERS
    if (settled or {*_BITS} <= {*names}) and _ANSWERS_AND_BITS.issuperset(map(str.lower, names)):
        answers = [(*ways, bit) for ways, bit in zip(ANSWERS, _BITS, strict=True)]
    are_codes |= not all(any(name.lower() in ways for name in names) for ways in answers)
    meant: dict[Term, str] = {}
    for ways in answers:
        alike = [name for way in ways if len(way) > 1 or not are_codes for name in names if name.lower() == way]
        alike.sort(key=lambda name: name not in settled)
        meant |= {name: alike[0] for name in alike[1:] if name not in settled}
    return words.renamed([meant.get(value, value) for value in words.values]) if meant else words


def matched_names(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each column, the known name that differs from its own only in letter case, or else its own."""
    free = Spellings(name for name in known if name not in names)
    matches = {name: name if name in known else str(free.of(name, name)) for name in names}
    matches |= {name: name.swapcase() for name in names if name not in known and name.swapcase() in free}
    return matches if len(set(matches.values())) == len(matches) else {name: name for name in names}


def spell_list(names: Collection[object]) -> str:
    return abridged([f"'{name}'" for name in names], _MAX_LISTED)
