"""Encoders and rankers: what turns any text into a vector or a score."""
