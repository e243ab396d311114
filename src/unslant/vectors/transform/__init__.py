"""What a method fitted, as frozen steps that apply to one block of rows at a time."""
