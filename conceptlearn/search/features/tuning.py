"""The tuned numbers of the search for a quantified definition."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FeatureTuning:
    # The enumerator
    work: int = 24_000_000
    """Cells of values that it may compute: time against the length of the sentences that it reaches."""
    few_objects: int = 100
    max_work_factor: int = 4
    """A lesson with more objects gets more work in proportion, up to this factor."""
    structure_share: float = 1 / 2
    """Of that work again, for a second pass over kinds and links alone where the first has run out."""
    max_cost: int = 22
    margin: int = 6
    """Sentences are listed up to so many bits beyond the best definition: time against rivals that go unseen."""
    variations: int = 96
    max_objects: int = 1200
    """Made-up scenes, as long as all have no more objects than this: work against rivals that are taken for one."""
    max_changes: int = 3
    """In a made-up scene. More changes tell more hypotheses apart, and fewer keep the scene a likely one."""

    # Joining sentences. Each larger number trades time against a better definition
    max_parts: int = 4
    candidates: int = 400
    width: int = 60
    join_margin: int = 14
    bits_an_error: float = 0.7
    """What it is expected to cost to cure an error with a further sentence."""

    # Weighing hypotheses
    one_scene_share: float = 2 / 3
    """Positives that have more than this share of their links in common are taken for one scene, varied."""
    trusted_length: float = 11
    """The further the best definition exceeds this, the more its rivals weigh: firm verdicts against wrong ones."""
    least_trusted_length: float = 6
    trusted_share: float = 0.65
    """A few labels vouch for less: for this share of the bits that it takes to list them, down to the least."""
    max_temperature: float = 2.5
    lucky_bits: int = 2
    """A definition that is longer than the labels by so much is one of many that would fit any labels."""
    hopeless_bits: int = 8
    """With so many more, no verdict on a new example is firm."""
    least_lucky_length: int = 16
    """A shorter one is a single plain sentence, of which there are too few to fit any labels."""
    lucky_temperature: float = 8
    """Beside such a definition, its rivals weigh nearly the same whatever their lengths."""
    enough_for_luck: int = 10
    """In a shorter lesson every definition is longer than the labels, so that says nothing against it."""
    rivals: int = 40
    """The size of the sample that is kept as rivals: the time of a verdict against how well they stand for all."""
    enough_for_errors: int = 16
    """In a shorter lesson every label is trusted."""
    least_window: int = 24
    """Large scenes make the window smaller, down to so many examples."""
    windows: int = 3
    """A long lesson is searched in a window, which takes in the examples that its result gets wrong so many times."""


TUNING = FeatureTuning()
