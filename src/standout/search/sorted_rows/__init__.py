"""Exact search by the qualities that a size and a sum do not decide: t, the median, generalisation-aware."""
