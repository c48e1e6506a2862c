"""The REST API and the page that uses it."""
