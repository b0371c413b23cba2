"""The quick engine: QEMU, with quicksim/ as its plugin."""
