"""A case of many exhibits: its file, its results and their validation."""
