"""Two studies of how structure shapes learning. For notebooks, start at `plurality.api`."""
