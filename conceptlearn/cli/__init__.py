"""The `conceptlearn` command."""
