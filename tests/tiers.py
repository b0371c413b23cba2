"""The thorough tier: tests that are too slow for every change."""

import os

import pytest

THOROUGH = bool(os.environ.get("MTESIM_THOROUGH"))
thorough = pytest.mark.skipif(not THOROUGH, reason="it runs with MTESIM_THOROUGH=1")
