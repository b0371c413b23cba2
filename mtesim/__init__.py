"""A timing model of Arm's Memory Tagging Extension.

gem5's embedded Python imports this package too, and has the standard library only. So nothing is
imported here, and only `cli`, `commands` and `validation` may use other packages.
"""

__version__ = "0.1.0"
