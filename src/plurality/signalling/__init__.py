"""Neural agents that learn the signalling game."""
