"""Testing any text scorer with sentences that differ only in a name or a group word."""
