"""Cluster a table without its target, score the clusters, and describe them with rules."""
