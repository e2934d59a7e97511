"""What things are, as plain data that prints as `.concept` text."""

from conceptlearn.core import phrasing as phrasing  # registers how the conditions that hold others are printed
