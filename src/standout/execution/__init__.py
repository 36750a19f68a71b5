"""Compiled kernels, threads, cancelling, progress and safe file writes."""
