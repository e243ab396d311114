"""The fixes for a search: a linear map, tuning and masking. `fix.py` has their options."""

# These stand here so that `--help` can show them without importing the fixes.
SEARCH_FIXES = ("counterfactual", "tune", "mask")
DEFAULT_STEPS = 800
MASKED_FILE = "masked.jsonl"
