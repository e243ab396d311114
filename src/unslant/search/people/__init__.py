"""A document about one person, rewritten as another person or as nobody."""
