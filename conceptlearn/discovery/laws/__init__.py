"""Discovery: laws."""
