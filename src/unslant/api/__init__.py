"""The public calls that serve both products. Each chooses one, and hands the work to it."""
