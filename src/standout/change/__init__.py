"""Explain why a number moved between two periods, cohorts or tables."""
