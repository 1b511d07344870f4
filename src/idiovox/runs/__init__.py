"""Long runs: cores, a cache and a cluster."""
