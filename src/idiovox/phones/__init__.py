"""The phone inventory, the labeller and alignment to text."""
