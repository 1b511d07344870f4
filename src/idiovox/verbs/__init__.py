"""The public functions behind the command line's verbs."""
