"""The report's figures, drawn with matplotlib from an audit alone."""
