"""Discovery: analogy."""
