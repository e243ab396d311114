"""The swap test of a search: the same document as different people, and how it ranks."""
