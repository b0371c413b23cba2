"""Seeded property tests of the measurement readers."""

import csv
import io
import math
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtesim.util.errors import UsageError
from mtesim.validation import measurements, points, scoring

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

values = st.integers(1, 10**9).map(lambda n: n / 10**4)
sizes = st.integers(1, 4096).map(lambda n: n * 512)
rows = st.fixed_dictionaries(
    {
        "machine": st.sampled_from(["pixel8-x3", "chip 2"]),
        "workload": st.sampled_from(["loop", "m\u00fcller"]),
        "params": st.tuples(st.integers(0, 99), sizes),
        "mte": st.sampled_from(measurements.CHOICES["mte"]),
        "metric": st.sampled_from(measurements.CHOICES["metric"]),
        "value": values,
    }
)
text = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from("'=-#\",; \n"))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "in.csv"


@st.composite
def saved(draw, table):
    """The bytes of `table` in some dialect."""

    def pick(*choices):
        return draw(st.sampled_from(choices))

    case, mark, pad = pick(str, str.upper, str.title), pick(".", ","), pick("", " ")
    columns = draw(st.permutations([*measurements.REQUIRED, "note"]))
    file = io.StringIO()
    writer = csv.writer(
        file,
        delimiter=pick(*",;\t|"),
        lineterminator=pick("\n", "\r\n", "\r"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    writer.writerows(pick([], [["Runs of March", "all values"], []]))
    for index, row in enumerate(table):
        if index == 0 or pick(False, False, True):
            writer.writerow(map(case, columns))
        n, size = row["params"]
        kib = f"{size / 1024:g}".replace(".", mark)
        words = [f"n={n}", "size=" + pick(str(size), f"{kib}KiB", f"{kib} KiB")]
        cells = row | {
            "params": " ".join(draw(st.permutations(words))),
            "value": format(row["value"], pick(".4f", ".9e")).replace(".", mark),
            "note": pick("", 'a "b", c; d', "1,500"),
        }
        writer.writerow(pad + case(cells[name]) + pad for name in columns)
        writer.writerows(pick([], [[]], [[""] * 7], [["# a remark"]]))
    return file.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"))


@seeded
@given(st.lists(rows, min_size=1, max_size=4), st.data())
def test_every_dialect_reads_as_the_clean_file_does(path, table, data):
    clean = [row | {"params": "n={} size={}".format(*row["params"])} for row in table]
    measurements.write(path, clean)
    expected = measurements.read([path])[list(measurements.REQUIRED)]
    assert list(expected.value) == [row["value"] for row in table]
    path.write_bytes(data.draw(saved(table)))
    assert measurements.read([path])[list(measurements.REQUIRED)].equals(expected)


@seeded
@given(st.lists(text.map(str.strip), min_size=1, max_size=4))
def test_any_text_is_written_inert_and_reads_back(path, reasons):
    row = {"machine": "m", "workload": "w", "mte": "sync", "metric": "slowdown", "value": 1}
    measurements.write(path, [row | {"reason": reason} for reason in reasons])
    assert list(measurements.read([path]).reason) == reasons
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)


GOOD = (
    b"machine,workload,params,mte,metric,value,ghz,spread_low,role,format\n"
    b"m,w,size=1.5MiB n=2,off,ns_per_op,2.5,2.4,2,fit,1\n"
    b'm,w,"n=2, size=1536 KiB",sync,cycles_per_op,7,2.4,,fit,1\n'
)
pieces = st.binary(max_size=3) | st.sampled_from(
    [b'"', b",", b";", b"\n", b"\r", b"=", b".", b"0", b"e99", b"9" * 5000, "\u00b2".encode(), GOOD]
)


@st.composite
def damaged(draw):
    content = bytearray(GOOD)
    for _ in range(draw(st.integers(1, 3))):
        at = len(content) - draw(st.integers(0, len(content)))
        content[at : at + draw(st.integers(0, 3))] = draw(pieces)
    return bytes(content)


@settings(seeded, max_examples=400)
@given(st.binary() | damaged())
def test_any_bytes_give_sound_points_or_an_error_that_names_the_file(path, content):
    path.write_bytes(content)
    try:
        found = points.reduce(measurements.read([path]))
    except UsageError as error:
        assert str(error).startswith(f"{path}:")
    else:
        assert all(0 < p.low <= p.value <= p.high < math.inf for p in found)


@seeded
@given(
    st.dictionaries(
        st.tuples(*[st.sampled_from(c) for c in ("ab", ["gcc", "clang"], [1.5, 2.5, None])]),
        st.tuples(*[st.lists(values, min_size=1, max_size=3)] * 2),
        min_size=1,
    ),
    st.randoms(),
)
def test_shuffled_runs_meet_their_own_baselines(path, batches, random):
    table = [
        {"machine": "m", "workload": "w", "mte": mte, "metric": "ns_per_op", "value": value}
        | {"source": source, "compiler": compiler, "ghz": ghz}
        for (source, compiler, ghz), times in batches.items()
        for mte, repeats in zip(("off", "sync"), times, strict=True)
        for value in repeats
    ]
    random.shuffle(table)
    measurements.write(path, table)
    found = points.reduce(measurements.read([path]))
    assert {(p.source, p.compiler, p.ghz): p.value for p in found if p.mte == "sync"} == {
        key: pytest.approx(statistics.median(on) / statistics.median(off))
        for key, (off, on) in batches.items()
    }
    model = [point for point in found if point.source == found[0].source]
    assert all(pair.model is pair.reference for pair in scoring.score(model, model).pairs)
