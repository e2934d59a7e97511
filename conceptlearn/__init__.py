"""Learn readable definitions from examples."""
