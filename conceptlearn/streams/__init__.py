"""Learning from examples as they arrive."""
