"""Debiasing methods. Each fits a transform; `registry` lists them."""
