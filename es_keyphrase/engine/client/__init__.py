"""Connecting, sending requests and explaining their failures."""
