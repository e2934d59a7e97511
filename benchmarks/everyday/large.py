"""Three concepts planted in scenes of 30 objects, with 20 attributes and 10 kinds of link, for timing."""

from benchmarks.everyday.domains import Names, Numbers
from benchmarks.everyday.scenes import total
from benchmarks.everyday.settings import Concept, Group, Link, Setting

SIZES = 20, 40
TEST_SIZE = 60

_ATTRIBUTES = {
    **{f"tag{number}": Names("a b c d") for number in range(10)},
    **{f"amount{number}": Numbers(1, 100) for number in range(10)},
}
MACHINE = Setting(
    "machine",
    (Group("part", "gear lever spring shaft plate", 30, 30, _ATTRIBUTES),),
    tuple(Link(f"link{number}", "part", "part", 0.7) for number in range(10)),
)

CONCEPTS = (
    Concept(
        "large-some",
        "a gear has link3 to a lever",
        MACHINE,
        lambda s: any(it.is_a("lever") for gear in s.all("gear") for it in s.targets("link3", gear)),
    ),
    Concept(
        "large-every",
        "every spring with tag4 = a has link7 to something",
        MACHINE,
        lambda s: all(s.targets("link7", it) for it in s.all("spring") if it.tag4 == "a"),
    ),
    Concept(
        "large-total",
        "amount6 adds up to 300 or more over the plates",
        MACHINE,
        lambda s: total(s.all("plate"), "amount6") >= 300,
    ),
)
