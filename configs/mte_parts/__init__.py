"""The parts from which mte_o3.py assembles a system. They run inside gem5."""
