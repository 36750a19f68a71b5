"""Itemsets and rules from transactions."""
