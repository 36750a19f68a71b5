"""The columns that matter to a target. docs/drivers.md has the method."""
