"""Conditions and subgroups as frozen values, with their text, masks and SQL."""
