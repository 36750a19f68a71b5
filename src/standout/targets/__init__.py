"""Targets, their qualities and the bounds on those."""
