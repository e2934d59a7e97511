"""Pictures of examples, definitions, proofs and curves. They are written as DOT, which Graphviz renders."""
