"""Turn files into rows and columns: a module for each format, and what they share."""
