"""Definitions as English sentences."""
