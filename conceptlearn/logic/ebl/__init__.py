"""Explanation-based generalization, and its uses for advice and for chunking."""
