"""The two papers' experiments, and the table of a corpus's tokens."""
