"""One HTML file that tells a result to someone who did not run the search."""
