"""Measures of what agents say."""
