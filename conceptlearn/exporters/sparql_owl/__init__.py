"""A model that was learned from a graph, as a SPARQL query or an OWL class."""
