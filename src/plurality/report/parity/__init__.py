"""The parity study's chapter of the report. docs/parity-claims.md states its rules."""
