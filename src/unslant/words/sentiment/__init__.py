"""The cautionary word-sentiment classifier of Speer's "How to make a racist AI without really
trying": a plain model that inherits whatever its embedding thinks of names and groups."""
