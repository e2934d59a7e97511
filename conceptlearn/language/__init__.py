"""Reading `.concept` text."""
