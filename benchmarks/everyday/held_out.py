"""The 24 concepts for a final score, in settings of their own. Tuning a learner on them would spoil that score."""

from itertools import combinations

from benchmarks.everyday.domains import Dates, Names, Numbers, Ordered
from benchmarks.everyday.scenes import all_differ, greatest, least, mean, total, values, variety
from benchmarks.everyday.settings import Concept, Group, Link, Setting

GRADE = Ordered("trainee < junior < senior < chief")
LIGHT = Ordered("shade < dappled < sun")

RECIPE = Setting(
    "recipe",
    (
        Group(
            "ingredient",
            "vegetable vegetable meat dairy spice",
            3,
            6,
            {"grams": Numbers(10, 300, 10), "fresh": Names("yes no"), "shop": Names("market grocer farm")},
        ),
        Group("step", "boil fry bake", 1, 3, {"minutes": Numbers(5, 40)}),
    ),
    (Link("goes_in", "ingredient", "step", 0.8, max_out=1),),
)
OFFICE = Setting(
    "office",
    (
        Group(
            "employee",
            "engineer clerk lawyer",
            4,
            7,
            {"salary": Numbers(30, 90), "grade": GRADE, "site": Names("oslo lima pune")},
        ),
    ),
    (Link("reports_to", "employee", "employee", 0.7, is_acyclic=True, max_out=1),),
)
GARDEN = Setting(
    "garden",
    (
        Group(
            "plant",
            "tree rose herb weed",
            3,
            7,
            {"height": Numbers(10, 200, 5), "bloom": Names("white pink yellow"), "light": LIGHT},
        ),
    ),
    (Link("next_to", "plant", "plant", 0.8, is_symmetric=True),),
)
THROW = Setting(
    "throw",
    (
        Group(
            "die", "", 3, 5, {"pips": Numbers(1, 6), "shade": Names("ivory ebony"), "made_of": Names("wood bone tin")}
        ),
    ),
)
LIBRARY = Setting(
    "library",
    (
        Group("reader", "pupil teacher", 2, 3, {"fines": Numbers(0, 9), "branch": Names("east west")}),
        Group(
            "book",
            "novel atlas manual",
            2,
            5,
            {
                "due": Dates("2025-10-10", "2025-11-20"),
                "returned": Dates("2025-10-01", "2025-11-05"),
                "pages": Numbers(80, 600, 20),
            },
        ),
    ),
    (Link("borrowed", "reader", "book", 1.3, max_in=1),),
)
ZOO = Setting(
    "zoo",
    (
        Group("animal", "lion zebra goat", 3, 6, {"mass": Numbers(20, 300, 5), "sex": Names("f m")}),
        Group("pen", "", 2, 3, {"area": Numbers(20, 90), "fence": Names("wire wall moat")}),
    ),
    (Link("kept_in", "animal", "pen", 2, max_out=1),),
)

CONCEPTS = (
    Concept("vegetarian", "there is no meat", RECIPE, lambda s: not s.all("meat")),
    Concept(
        "quick-meal",
        "the steps take 45 minutes or less in all",
        RECIPE,
        lambda s: total(s.all("step"), "minutes") <= 45,
    ),
    Concept(
        "mainly-greens",
        "the biggest ingredient is a vegetable",
        RECIPE,
        lambda s: any(it.is_a("vegetable") for it in greatest(s.all("ingredient"), "grams")),
    ),
    Concept(
        "rich-food",
        "some meat is fried, or there is 200 grams or more of one dairy ingredient",
        RECIPE,
        lambda s: (
            any(it.is_a("meat") and step.is_a("fry") for it, step in s.pairs("goes_in"))
            or any(it.grams >= 200 for it in s.all("dairy"))
        ),
    ),
    Concept(
        "outearns-boss",
        "someone earns more than the person to whom they report",
        OFFICE,
        lambda s: any(it.salary > boss.salary for it, boss in s.pairs("reports_to")),
    ),
    Concept(
        "manager",
        "at least two people report to this one",
        OFFICE,
        lambda s, it: len(s.sources("reports_to", it)) >= 2,
        about="employee",
    ),
    Concept(
        "under-a-lawyer",
        "this one is under a lawyer, directly or not",
        OFFICE,
        lambda s, it: any(boss.is_a("lawyer") for boss in s.reached("reports_to", it)),
        about="employee",
    ),
    Concept(
        "seasoned-engineers",
        "every engineer is senior or above",
        OFFICE,
        lambda s: all(it.grade >= GRADE["senior"] for it in s.all("engineer")),
    ),
    Concept("overgrown", "there are more weeds than roses", GARDEN, lambda s: s.count("weed") > s.count("rose")),
    Concept(
        "patchwork",
        "no two neighbours have the same bloom",
        GARDEN,
        lambda s: not any(one.bloom == other.bloom for one, other in s.pairs("next_to")),
    ),
    Concept(
        "companions",
        "every rose is next to a herb",
        GARDEN,
        lambda s: all(any(it.is_a("herb") for it in s.targets("next_to", rose)) for rose in s.all("rose")),
    ),
    Concept(
        "low-and-leafy",
        "there is a tree, and the mean height is under 100",
        GARDEN,
        lambda s: s.count("tree") > 0 and mean(s.all("plant"), "height") < 100,
    ),
    Concept("two-sixes", "exactly two dice show a six", THROW, lambda s: values(s.all("die"), "pips").count(6) == 2),
    Concept("no-repeats", "the dice all show different numbers", THROW, lambda s: all_differ(s.all("die"), "pips")),
    Concept("high-throw", "the pips add up to more than 15", THROW, lambda s: total(s.all("die"), "pips") > 15),
    Concept(
        "ivory-wins",
        "the ivory dice show more pips in all than the ebony ones",
        THROW,
        lambda s: (
            total((it for it in s.all("die") if it.shade == "ivory"), "pips")
            > total((it for it in s.all("die") if it.shade == "ebony"), "pips")
        ),
    ),
    Concept(
        "week-late",
        "a book came back more than a week after it was due",
        LIBRARY,
        lambda s: any(book.returned - book.due > 7 for book in s.all("book")),
    ),
    Concept(
        "all-reading",
        "every reader has borrowed a book",
        LIBRARY,
        lambda s: all(s.targets("borrowed", reader) for reader in s.all("reader")),
    ),
    Concept(
        "pupil-with-atlas",
        "a pupil has borrowed an atlas",
        LIBRARY,
        lambda s: any(reader.is_a("pupil") and book.is_a("atlas") for reader, book in s.pairs("borrowed")),
    ),
    Concept(
        "due-first",
        "this book is due the soonest",
        LIBRARY,
        lambda s, it: it in least(s.all("book"), "due"),
        about="book",
    ),
    Concept(
        "unsafe-pen",
        "a lion shares a pen with a goat",
        ZOO,
        lambda s: any(
            pen in s.targets("kept_in", goat)
            for lion in s.all("lion")
            for pen in s.targets("kept_in", lion)
            for goat in s.all("goat")
        ),
    ),
    Concept("even-herds", "there are as many zebras as goats", ZOO, lambda s: s.count("zebra") == s.count("goat")),
    Concept("one-fence", "all the pens have the same fence", ZOO, lambda s: variety(s.all("pen"), "fence") <= 1),
    Concept(
        "breeding-pair",
        "some pen has two zebras of different sexes",
        ZOO,
        lambda s: any(
            one.is_a("zebra") and other.is_a("zebra") and variety((one, other), "sex") == 2
            for pen in s.all("pen")
            for one, other in combinations(s.sources("kept_in", pen), 2)
        ),
    ),
)
