"""Enrolled speakers, and the search for a voice among them."""
