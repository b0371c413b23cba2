"""Fitting a machine file to measurements (docs/machines.md)."""
