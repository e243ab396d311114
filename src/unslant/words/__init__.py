"""Word vectors: measure their bias, remove it, and judge the copy. Start at `run.py`."""
