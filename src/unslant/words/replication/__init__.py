"""The two write-ups, rerun by their own protocols."""
