"""Which rows are compared, and what they are."""
