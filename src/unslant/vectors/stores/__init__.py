"""Stored vectors of documents: Parquet, datasets and bare matrices, rewritten in a stream."""
