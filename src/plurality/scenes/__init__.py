"""The pictures that agents talk about."""
