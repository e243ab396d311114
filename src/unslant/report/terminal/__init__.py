"""Each kind of result as text for a terminal."""
