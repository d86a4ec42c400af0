"""One module a stage. What a stage imports, however indirectly, is part of its cells' keys."""
