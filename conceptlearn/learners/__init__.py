"""The methods that turn examples into a definition."""
