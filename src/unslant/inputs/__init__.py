"""The lists and tables that users give, as files or as Python objects."""
