"""The standout command."""
