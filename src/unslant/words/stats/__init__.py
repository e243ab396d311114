"""Statistics that only word vectors need: resampling, shuffling and nearest neighbours."""
