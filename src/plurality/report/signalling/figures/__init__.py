"""The figures of the signalling study."""
