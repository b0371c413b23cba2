"""Making one run in gem5 or in the quick engine, and the result of the run."""

from mtesim import aliases

__getattr__ = aliases.forwarder(__name__)
