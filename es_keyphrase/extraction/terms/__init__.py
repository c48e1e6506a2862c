"""Terms: the whole, well-formed phrases that people see, each in one spelling."""

from .glossary import Completions, Terms

__all__ = ["Completions", "Terms"]
