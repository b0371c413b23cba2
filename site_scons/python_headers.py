"""Print where the running Python's headers are. gem5's may not be the first on PATH."""

import sysconfig

print(sysconfig.get_path("include"))
