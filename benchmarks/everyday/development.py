"""The 24 concepts on which a learner may be tuned."""

from itertools import combinations

from benchmarks.everyday.domains import Dates, Names, Numbers, Ordered, day
from benchmarks.everyday.scenes import greatest, least, mean, total, variety
from benchmarks.everyday.settings import Concept, Group, Link, Setting

SPICE = Ordered("plain < mild < hot < fiery")
PORTION = Ordered("small < medium < large")

DINNER = Setting(
    "dinner",
    (
        Group("guest", "adult adult child", 2, 5, {"drink": Names("water juice tea"), "appetite": PORTION}),
        Group("dish", "soup curry salad", 2, 4, {"spice": SPICE, "price": Numbers(4, 18)}),
    ),
    (Link("beside", "guest", "guest", 0.6, is_symmetric=True, max_out=2, max_in=2), Link("eats", "guest", "dish")),
)
TEAM = Setting(
    "team",
    (
        Group(
            "player",
            "keeper defender defender striker striker",
            4,
            7,
            {"age": Numbers(17, 36), "goals": Numbers(0, 12), "foot": Names("left right"), "club": Names("a b c d")},
        ),
    ),
    (Link("passes", "player", "player", 0.6),),
)
PAINT = Names("red green black grey")
TRAIN = Setting(
    "train",
    (
        Group("engine", "diesel electric", 1, 1, {"capacity": Numbers(60, 180, 10), "paint": PAINT}),
        Group("car", "coach tanker wagon", 2, 5, {"weight": Numbers(10, 60), "paint": PAINT, "axles": Numbers(2, 4)}),
    ),
    chain="pulls",
)
FAMILY = Setting(
    "family",
    (
        Group(
            "person",
            "female male",
            4,
            7,
            {"age": Numbers(1, 90), "eyes": Names("brown blue green"), "home": Names("york leeds hull")},
        ),
    ),
    (Link("parent", "person", "person", 0.8, max_in=2, only_if=lambda old, young: 18 <= old.age - young.age <= 45),),
)
ROAD_MAP = Setting(
    "road map",
    (
        Group(
            "place",
            "city village village port",
            4,
            7,
            {"people": Numbers(1, 60), "county": Names("north south"), "hotel": Names("yes no")},
        ),
    ),
    (Link("road", "place", "place", 0.7, is_symmetric=True),),
)
TIMETABLE = Setting(
    "timetable",
    (
        Group(
            "event",
            "lecture exam lab",
            3,
            6,
            {"date": Dates("2026-05-18", "2026-06-26"), "room": Names("hall annex attic"), "hours": Numbers(1, 4)},
        ),
    ),
    (Link("needs", "event", "event", 0.5, is_acyclic=True),),
)

CONCEPTS = (
    Concept(
        "children-minded",
        "every child sits beside an adult",
        DINNER,
        lambda s: all(any(other.is_a("adult") for other in s.targets("beside", it)) for it in s.all("child")),
    ),
    Concept("dish-each", "there are as many dishes as guests", DINNER, lambda s: s.count("dish") == s.count("guest")),
    Concept(
        "too-spicy",
        "a child eats something that is hot, or hotter",
        DINNER,
        lambda s: any(guest.is_a("child") and dish.spice >= SPICE["hot"] for guest, dish in s.pairs("eats")),
    ),
    Concept(
        "shared-dish",
        "two guests eat the same dish",
        DINNER,
        lambda s: any(len(s.sources("eats", dish)) >= 2 for dish in s.all("dish")),
    ),
    Concept("one-keeper", "there is exactly one keeper", TEAM, lambda s: s.count("keeper") == 1),
    Concept("young-side", "the mean age is under 26", TEAM, lambda s: mean(s.all("player"), "age") < 26),
    Concept(
        "striker-leads",
        "a striker has scored the most goals",
        TEAM,
        lambda s: any(it.is_a("striker") for it in greatest(s.all("player"), "goals")),
    ),
    Concept(
        "sound-defence",
        "there are at least two defenders, and a left-footed striker",
        TEAM,
        lambda s: s.count("defender") >= 2 and any(it.foot == "left" for it in s.all("striker")),
    ),
    Concept(
        "overloaded",
        "together the cars weigh more than the engine's capacity",
        TRAIN,
        lambda s: any(total(s.all("car"), "weight") > engine.capacity for engine in s.all("engine")),
    ),
    Concept(
        "tanker-apart",
        "no coach has a tanker right behind it",
        TRAIN,
        lambda s: not any(front.is_a("coach") and back.is_a("tanker") for front, back in s.pairs("pulls")),
    ),
    Concept(
        "heavy-first",
        "no car is heavier than the car in front of it",
        TRAIN,
        lambda s: not any(back.weight > front.weight for front, back in s.pairs("pulls")),
    ),
    Concept(
        "freight-train", "there are more wagons than coaches", TRAIN, lambda s: s.count("wagon") > s.count("coach")
    ),
    Concept(
        "grandmother",
        "she has a child who has a child",
        FAMILY,
        lambda s, it: it.is_a("female") and any(s.targets("parent", child) for child in s.targets("parent", it)),
        about="person",
    ),
    Concept(
        "left-home",
        "someone lives in another town than a parent does",
        FAMILY,
        lambda s: any(variety(pair, "home") == 2 for pair in s.pairs("parent")),
    ),
    Concept(
        "eyes-inherited",
        "everyone with a parent has the eyes of one of their parents",
        FAMILY,
        lambda s: all(
            any(it.eyes == child.eyes for it in s.sources("parent", child)) for _, child in s.pairs("parent")
        ),
    ),
    Concept(
        "child-or-elder",
        "someone is under 6, or over 84",
        FAMILY,
        lambda s: any(it.age < 6 or it.age > 84 for it in s.all("person")),
    ),
    Concept(
        "way-to-sea",
        "roads lead from some city to a port",
        ROAD_MAP,
        lambda s: any(end.is_a("port") for city in s.all("city") for end in s.reached("road", city)),
    ),
    Concept(
        "no-place-cut-off",
        "every village has a road",
        ROAD_MAP,
        lambda s: all(s.targets("road", village) for village in s.all("village")),
    ),
    Concept(
        "rural",
        "the villages have 100 people or more between them",
        ROAD_MAP,
        lambda s: total(s.all("village"), "people") >= 100,
    ),
    Concept(
        "dead-end", "it has exactly one road", ROAD_MAP, lambda s, it: len(s.targets("road", it)) == 1, about="place"
    ),
    Concept(
        "exams-crowded",
        "two exams are at most three days apart",
        TIMETABLE,
        lambda s: any(abs(one.date - other.date) <= 3 for one, other in combinations(s.all("exam"), 2)),
    ),
    Concept(
        "in-order",
        "everything comes after what it needs",
        TIMETABLE,
        lambda s: all(event.date > needed.date for event, needed in s.pairs("needs")),
    ),
    Concept("one-room", "everything is in one room", TIMETABLE, lambda s: variety(s.all("event"), "room") <= 1),
    Concept(
        "gentle-start",
        "a lecture comes first, and no exam is before June",
        TIMETABLE,
        lambda s: (
            any(it.is_a("lecture") for it in least(s.all("event"), "date"))
            and not any(exam.date < day("2026-06-01") for exam in s.all("exam"))
        ),
    ),
)
