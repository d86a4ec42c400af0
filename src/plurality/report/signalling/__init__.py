"""The report on the signalling study."""
