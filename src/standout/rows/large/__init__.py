"""Tables of any height, in flat memory: draw a sample in one scan, and add up cells in another."""
