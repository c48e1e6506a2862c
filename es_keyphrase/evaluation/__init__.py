"""Folds, figures and the report."""
