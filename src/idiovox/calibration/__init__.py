"""Fitting a system to a population, and validating it."""
