"""Results drawn for people: in the terminal, as figures and as a page. Nothing here measures."""
