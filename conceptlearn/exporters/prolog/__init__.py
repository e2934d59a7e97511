"""A model as a Prolog program."""
