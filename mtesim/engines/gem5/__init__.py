"""The gem5 engine: running the user's gem5 with our extension, and keeping checkpoints."""
