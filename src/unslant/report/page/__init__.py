"""The HTML page: its templates, and the words that it puts to the figures."""
