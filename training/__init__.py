"""Rebuilds the shipped system from a corpus: ``python -m training CORPUS WORK``."""
