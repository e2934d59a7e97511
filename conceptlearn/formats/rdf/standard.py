"""The W3C's own names."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
BUILT_IN = (RDF, RDFS, OWL)

TYPE = RDF + "type"
SAME_AS = OWL + "sameAs"
NAMED_INDIVIDUAL = OWL + "NamedIndividual"
DATA_PROPERTY = OWL + "DatatypeProperty"
INDIVIDUAL_TYPES = frozenset({NAMED_INDIVIDUAL, OWL + "Thing"})
SCHEMA_PROPERTIES = {
    TYPE,
    SAME_AS,
    *(RDFS + name for name in ["subClassOf", "subPropertyOf", "domain", "range"]),
    *(OWL + name for name in ["equivalentClass", "equivalentProperty", "inverseOf"]),
}

_UNBOUNDED = float("inf")
INTEGERS = {
    XSD + "integer": (-_UNBOUNDED, _UNBOUNDED),
    XSD + "nonNegativeInteger": (0, _UNBOUNDED),
    XSD + "positiveInteger": (1, _UNBOUNDED),
    XSD + "nonPositiveInteger": (-_UNBOUNDED, 0),
    XSD + "negativeInteger": (-_UNBOUNDED, -1),
    **{
        XSD + name: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        for name, bits in [("long", 64), ("int", 32), ("short", 16), ("byte", 8)]
    },
    **{
        XSD + f"unsigned{name}": (0, 2**bits - 1)
        for name, bits in [("Long", 64), ("Int", 32), ("Short", 16), ("Byte", 8)]
    },
}
"""Each with its least and greatest value."""
FLOATS = frozenset({XSD + "float", XSD + "double"})
NUMBERS = frozenset({*INTEGERS, *FLOATS, XSD + "decimal"})
DATES = frozenset({XSD + "date", XSD + "dateTime", XSD + "dateTimeStamp"})
YEAR = XSD + "gYear"
DURATIONS = frozenset({XSD + "duration", XSD + "dayTimeDuration", XSD + "yearMonthDuration"})
UNORDERED = frozenset({*DURATIONS, *(XSD + name for name in ("time", "gYearMonth", "gMonth", "gMonthDay", "gDay"))})
"""These have an order in XML Schema, but are read as text."""
BOOLEAN = XSD + "boolean"
TOKEN, NORMALIZED = XSD + "token", XSD + "normalizedString"


def prefixed(iri: str) -> str:
    """`owl:Thing` for one of these, and any other IRI as it is."""
    return next((f"{short}:{iri[len(long) :]}" for short, long in PREFIXES.items() if iri.startswith(long)), iri)


def is_standard(iri: str) -> bool:
    return iri.startswith((*BUILT_IN, XSD))
