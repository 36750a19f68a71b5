"""Subgroup discovery: `find_subgroups`, its result, and the calls that go with it."""
