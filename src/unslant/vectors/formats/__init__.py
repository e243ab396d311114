"""Reading and writing embedding files."""
