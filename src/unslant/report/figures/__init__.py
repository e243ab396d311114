"""The report's figures, drawn with matplotlib from results alone."""
