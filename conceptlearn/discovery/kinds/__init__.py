"""Discovery: kinds."""
