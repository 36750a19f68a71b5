"""Show results as text, tables, charts and reports."""
