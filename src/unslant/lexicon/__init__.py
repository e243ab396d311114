"""Word lists as data, and how they meet a vocabulary."""
