"""What things are, as plain data that prints as `.concept` text."""
