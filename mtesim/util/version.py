"""The release, which results record and the packaging reads."""

__version__ = "0.1.0"
