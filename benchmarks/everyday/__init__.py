"""Concepts that a person could state in one sentence, learned from a handful of generated scenes."""
