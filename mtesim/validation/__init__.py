"""Comparing the model with measurements of silicon."""
