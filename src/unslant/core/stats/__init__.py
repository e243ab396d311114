"""Intervals and tests, shared by the measures and the probes."""
