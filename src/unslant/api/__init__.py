"""The public calls. Each composes readers, methods and measures into one result."""
