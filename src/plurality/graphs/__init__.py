"""Social graphs, their centralities, and who plays whom."""
