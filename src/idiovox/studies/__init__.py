"""The two papers' experiments, and validation."""
