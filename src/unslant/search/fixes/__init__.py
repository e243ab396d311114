"""The fixes for a search: tuning, a linear map and masking."""
