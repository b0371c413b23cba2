"""What every layer may use: errors, paths, locks, child processes and file formats."""
