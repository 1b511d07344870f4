"""The local page: look, listen, select and compare."""
