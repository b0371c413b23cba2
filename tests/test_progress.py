"""The lines that a long run prints as it goes."""

import pytest

from mtesim.engines import progress


@pytest.mark.parametrize("is_sampled", [False, True])
def test_lines_come_ever_more_seldom_and_suggest_sampling_once(monkeypatch, capsys, is_sampled):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    meter = progress.Progress(is_sampled=is_sampled)
    for now in range(1, 100):
        meter.note(now * 1_000_000)
    lines = capsys.readouterr().err.splitlines()
    counts = [line for line in lines if "--sample" not in line]
    assert counts == [f"mtesim: {n}.0 million instructions in {n} s" for n in (10, 30, 70)]
    assert len(lines) - len(counts) == (not is_sampled)
