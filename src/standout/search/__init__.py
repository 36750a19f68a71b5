"""Encode columns as small integers, count them, and search the descriptions."""
