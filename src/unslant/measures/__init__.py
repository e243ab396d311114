"""Measures of bias and quality. `table` lists them."""
