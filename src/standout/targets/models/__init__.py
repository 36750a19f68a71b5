"""What the model targets have in common: a few sums for each group of rows, and a statistic of those."""
