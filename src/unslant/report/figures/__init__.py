"""The report's figures, drawn from results alone."""
