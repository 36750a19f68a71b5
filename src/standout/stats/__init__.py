"""Tests, intervals and their calibrated constants, on plain numbers and arrays."""
