"""Many runs at once, on this machine's cores or on a cluster, in whichever engine is given."""

from mtesim.batch.runner import Batch

__all__ = ["Batch"]
