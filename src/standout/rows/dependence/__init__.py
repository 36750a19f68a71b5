"""Find out whether rows are independent: copies, repeated units, and neighbours in time."""
