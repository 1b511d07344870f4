"""Profiling, comparing and fitting; the system file; parallel runs."""
