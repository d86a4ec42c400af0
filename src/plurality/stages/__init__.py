"""A module for each stage, and what they share. All that a stage imports is part of its cells' keys."""
