"""A study: its file, its settings, and the arms that they describe."""
