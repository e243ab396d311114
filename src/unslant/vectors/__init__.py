"""Vectors on disk, in their formats and stores, and the transforms that change them."""
