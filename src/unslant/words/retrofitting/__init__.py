"""Graphs of related terms, and word vectors that are fitted to them."""
