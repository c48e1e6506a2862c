"""Queries as plain dicts, and reading what they find."""
