"""Every chart, defined once in Altair for notebooks, picture files, the report and the explorer."""
