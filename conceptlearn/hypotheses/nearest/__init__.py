"""The label of the closest examples."""
