"""Fitting a machine file to measurements (docs/calibration.md)."""
