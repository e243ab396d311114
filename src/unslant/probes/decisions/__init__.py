"""Error rates by group, and decision rules that equalise them."""
