"""The public calls: the one place that joins the other folders."""
