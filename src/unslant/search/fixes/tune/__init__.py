"""Tune a network to read a text as its original reads the same text with nobody in it.

This is self-distillation, so it needs no labels and no queries.
"""
