"""`mtesim compare`"""

from mtesim.validation.compare import main

__all__ = ["main"]
