"""Draws finished results: terminal, figures, HTML."""
