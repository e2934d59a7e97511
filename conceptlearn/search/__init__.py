"""The operators on descriptions, and the search that applies them."""
