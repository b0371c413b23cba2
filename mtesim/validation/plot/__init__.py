"""The report's figures: a module for each, on the canvas that they share."""

from mtesim.validation.plot.diagonal import scatter

__all__ = ["scatter"]
