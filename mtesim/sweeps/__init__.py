"""Sweeps: many designs, each with its baseline."""
