"""The rows that a call is about, wherever they live."""
