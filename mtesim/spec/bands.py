"""The bands of slowdown, by which errors are reported. One mean would flatter the model."""

FLAT, CLIFF = 1.1, 1.5
BANDS = {
    "flat": f"under {FLAT}x",
    "middle": f"from {FLAT}x to {CLIFF}x",
    "cliff": f"from {CLIFF}x up",
}


def band_of(slowdown: float) -> str:
    return "flat" if slowdown < FLAT else "middle" if slowdown < CLIFF else "cliff"
