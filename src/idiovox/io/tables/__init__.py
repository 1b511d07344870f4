"""Tables, and the corpora and trial lists that they hold."""
