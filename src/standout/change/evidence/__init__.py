"""How far a segment moved from the rest, and how much of that may be noise."""
