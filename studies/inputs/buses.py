"""Schedule the buses of one depot by network simplex, as SPEC's mcf does.

Each trip is matched with the next trip of the same bus, so there is an arc for every pair of trips.
The arguments are the number of trips, and the number of pivots after which to stop.

The solver is LEMON's, as built into POT. Only compiled modules are imported, since importing POT,
or even ctypes, would spend much of the run in Python.
"""

import _ctypes
import sys
from _bisect import bisect_left
from _random import Random
from _struct import pack

LIBRARY = "/usr/lib/python3/dist-packages/ot/lp/emd_wrap.cpython-311-aarch64-linux-gnu.so"
STOPS, DAY, LAYOVER, NEW_BUS = 24, 72_000, 900, 100_000
OPTIMAL, OUT_OF_PIVOTS = 1, 3


class Double(_ctypes._SimpleCData):  # type: ignore[type-arg]
    _type_ = "d"


trips, pivots = map(int, sys.argv[1:])
random = Random(1).random
stops = [complex(random(), random()) * 600 for _ in range(STOPS)]
departures = sorted(int(random() * DAY) for _ in range(trips))
origins = [stops[int(random() * STOPS)] for _ in range(trips)]
empty_runs = [pack(f"{trips}d", *[int(abs(stop - to)) for to in origins]) for stop in stops]

# A trip that leaves too early to follow this one needs another bus.
rows = []
for departure in departures:
    first = bisect_left(departures, departure + 1200 + random() * 3600 + LAYOVER)
    rows.append(pack("d", NEW_BUS) * first + empty_runs[int(random() * STOPS)][8 * first :])
costs = b"".join(rows)
del rows

ones = pack("d", 1) * trips
results = [(Double * size)() for size in (trips**2, trips, trips, 1)]  # Flows, two prices, cost.
solve = _ctypes.dlsym(_ctypes.dlopen(LIBRARY), "_Z8EMD_wrapiiPdS_S_S_S_S_S_i")
status = _ctypes.call_function(solve, (trips, trips, ones, ones, costs, *results, pivots))
print(f"status {status}, cost {results[-1][0]:.0f}")
sys.exit(status not in (OPTIMAL, OUT_OF_PIVOTS))
