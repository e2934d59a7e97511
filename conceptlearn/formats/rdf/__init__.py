"""RDF and OWL in: a graph becomes a world, and its axioms become the vocabulary and rules."""
