"""All that a likelihood ratio depends on: the system and its file, profiles, scores, reasons and refusals."""
