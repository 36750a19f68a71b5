"""Tables and queries in SQL databases, which are only ever read."""
