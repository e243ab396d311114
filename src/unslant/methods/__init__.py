"""Debiasing methods. Each fits a transform; `table` lists them."""
