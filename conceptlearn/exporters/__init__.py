"""A model written in another language."""
