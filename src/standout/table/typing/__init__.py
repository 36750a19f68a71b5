"""Tell what a column of text holds: numbers, dates, truth values or categories."""
