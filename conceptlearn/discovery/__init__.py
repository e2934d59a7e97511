"""Discovery without labels: kinds, laws, conjectures and analogies."""
