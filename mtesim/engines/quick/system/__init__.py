"""The quick engine on QEMU's system emulator, which runs a kernel."""
