"""Running the workloads on a device, for `mtesim measure` (docs/measuring.md)."""
