"""What each command does. `plurality.cli` imports one only when it is called."""
