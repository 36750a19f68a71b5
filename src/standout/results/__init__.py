"""What the results of all miners share: their verbs, their saved form, and the code that repeats them."""
