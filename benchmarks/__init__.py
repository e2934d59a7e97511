"""Measurements of accuracy and speed, and the lessons that they use."""
