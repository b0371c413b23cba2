"""What to simulate: machines, workloads, programs and options. Nothing here fetches or builds."""
