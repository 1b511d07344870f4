"""Files in and out: audio, label formats, tables."""
