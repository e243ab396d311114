"""The audit of a search: the same documents as different people, and how they rank."""
