"""Discovery: conjectures."""
