"""Measures of bias and quality. `registry` lists them."""
