"""Read files and frames, give each column a type, and say what was guessed."""
