"""Reading examples as they arrive."""
