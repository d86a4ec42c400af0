"""NEAT: evolving the wiring of a recurrent network."""
