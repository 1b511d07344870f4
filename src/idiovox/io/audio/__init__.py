"""Audio files and arrays as streams of samples."""
