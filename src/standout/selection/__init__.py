"""Choose which subgroups to report: diversity, significance and filters."""
