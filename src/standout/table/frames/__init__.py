"""Take columns from pandas, polars, Arrow and NumPy, and hand them back."""
