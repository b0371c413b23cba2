"""A booted guest, in the same way for either engine: its files, its kernel and its ending."""
