"""Reading and writing the measurement CSV."""

import csv
import math
import os

import pytest

import mtesim
from mtesim.util.errors import UsageError
from mtesim.validation import measurements, points, textfile

HEADER = "machine,workload,params,mte,metric,value"
CLEAN = (
    f"{HEADER}\nm,w,n=2 size=16MiB,off,ns_per_op,1234.5\nm,w,n=2 size=16MiB,sync,slowdown,1.125\n"
)
EXPECTED = [
    ["m", "w", "n=2 size=16MiB", "off", "ns_per_op", 1234.5],
    ["m", "w", "n=2 size=16MiB", "sync", "slowdown", 1.125],
]


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "in.csv").write_bytes(text.encode(encoding))
        return measurements.read([tmp_path / "in.csv"])

    return read_text


def required(table):
    return table[list(measurements.REQUIRED)].to_numpy().tolist()


SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "padded": CLEAN.replace(",", " , "),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "upper case": CLEAN.upper(),
    "titles": "Pixel runs, March\n\n" + CLEAN,
    "blank rows and comments": CLEAN.replace("\n", "\n\n,,,,,\n# a note\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "appended": CLEAN.replace("1234.5\n", f"1234.5\n\ufeff{HEADER},rep\n"),
    "reordered params": CLEAN.replace("n=2 size=16MiB", "size=16777216  n=02"),
    "spaced params": CLEAN.replace("size=16MiB", "size = 16384 KiB"),
    "params with commas": CLEAN.replace("n=2 size=16MiB", '"n=2, size=16 MiB"'),
    "extra columns": CLEAN.replace("machine", "#,machine").replace("\nm,", "\n7,m,"),
    "markdown": "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN.splitlines()).replace(
        "\n", "\n" + "|---" * 6 + "|\n", 1
    ),
    "grouped decimal commas": CLEAN.replace(",", ";")
    .replace("1234.5", "1.234,5")
    .replace("1.125", "1,125"),
    "terminal colours": CLEAN.replace("sync", "\x1b[32msync\x1b[0m"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_the_way_a_file_was_saved_does_not_matter(read, text):
    assert required(read(text)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_encodings(read, encoding):
    assert required(read(CLEAN, encoding)) == EXPECTED


def with_sources(*names):
    rows = (f"m,w,,sync,slowdown,{2 + n},{name}\r\n" for n, name in enumerate(names))
    return f"{HEADER},source\r\n{''.join(rows)}"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_accented_names_are_exact_and_stay_apart(read, encoding):
    names = ["Müller", "Möller", "Šimek € Œ", "é"]
    found = points.reduce(read(with_sources(*names), encoding))
    assert [(p.source, p.value) for p in found] == list(zip(names, (2, 3, 4, 5), strict=True))


def test_a_name_is_one_source_however_its_accents_are_composed(read):
    [point] = points.reduce(read(with_sources("Müller", "Mu\u0308ller")))
    assert (point.source, point.value) == ("Müller", 2.5)


def test_accents_may_come_late_in_a_long_file(read):
    table = read(with_sources(*["plain"] * 100_000, "Müller", "Möller"), "cp1252")
    assert list(table.source[-3:]) == ["plain", "Müller", "Möller"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_unmarked_utf_16_is_read_exactly_or_refused(read, encoding):
    table = read(with_sources("Müller", "Möller"), encoding)
    assert (list(table.source), list(table.line)) == (["Müller", "Möller"], [2, 3])
    with pytest.raises(UsageError, match="UTF-16 with no byte-order mark"):
        read(with_sources("Erdős"), encoding)


def test_labels_that_look_like_numbers_stay_text(tmp_path):
    path, labels = tmp_path / "in.csv", ["007", "7", "1.10", "1.1", "1e3", "nan"]
    rows = (f"{x},{x},,sync,slowdown,2,{x},{x}\n" for x in labels)
    path.write_text(f"{HEADER},source,compiler\n{''.join(rows)}")
    frame = mtesim.compare(path, path)
    for column in ("machine", "workload", "source", "compiler"):
        assert sorted(frame[column]) == sorted(labels)


@pytest.mark.parametrize(
    ("delimiter", "metric"), [(";", "ns_per_op"), ("\t", "slowdown")], ids=["semicolons", "a ratio"]
)
def test_three_decimals_after_a_comma_are_read_where_they_cannot_be_thousands(
    read, delimiter, metric
):
    text = f"{HEADER}\nm,w,,sync,{metric},3.043\n".replace(",", delimiter).replace(".", ",")
    assert list(read(text).value) == [3.043]


@pytest.mark.parametrize(
    "spellings",
    [
        ("16MiB", "16 MiB", "16777216", "16384kib", "16777216 B", "16.0MiB", "0.015625GiB"),
        ("1536KiB", "1.5MiB", "1,5 MiB", "1572864", "1.500MiB"),
    ],
)
def test_sizes_agree(spellings):
    canonical = {measurements.canonical_params("w", f"size={text} b = 1") for text in spellings}
    assert canonical == {f"b=1 size={spellings[0]}"}


def test_extra_columns_of_one_table_are_empty_in_the_others(read, tmp_path):
    read(f"{CLEAN}note,{HEADER}\n5 \u00b5s,m,w,,off,ns_per_op,1\n{CLEAN}")
    (tmp_path / "plain.csv").write_text(CLEAN)
    table = measurements.read([tmp_path / "in.csv", tmp_path / "plain.csv"])
    assert list(table.note) == ["", "", "5 \u00b5s", "", "", "", ""]
    assert list(table.line) == [2, 3, 5, 7, 8, 2, 3]


def test_a_bad_row_far_down_keeps_its_line(read):
    rows = "".join(f'm,w,n={n},off,ns_per_op,1,"two\nlines"\n' for n in range(2500))
    with pytest.raises(UsageError, match=r"in\.csv:5002: value '-1'"):
        read(f'{HEADER},reason\n{rows}m,w,,off,ns_per_op,-1,"two\nlines"\n{rows}')


def test_optional_columns_have_defaults_and_others_are_kept(read):
    row = read(f"{HEADER},Kernel\nm,w,,off,ns_per_op,2,6.1\n").iloc[0]
    assert (row.role, row.suite, row.variant, row.format) == ("holdout", "full", "", 1)
    assert math.isnan(row.ghz)
    assert (row.kernel, row.line) == ("6.1", 2)


def test_our_workloads_defaults_may_be_left_out():
    assert {"adds=4", "page=tagged"} <= set(
        measurements.canonical_params("store-loop", "adds=4").split()
    )
    assert measurements.canonical_params("store-loop", "n=4") == "n=4"
    assert measurements.canonical_params("theirs", "length=4KiB") == "length=4096"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        *(
            (f"m,w,,off,ns_per_op,{value}", "not a positive number")
            for value in (
                "0",
                "-1",
                "nan",
                "inf",
                "1e999",
                "n/a",
                "1_0",
                "1.2.3",
                "1e-300",
                "10\u00b2",
            )
        ),
        ("m,w,,off,ns_per_op,", "value is empty"),
        (",w,,off,ns_per_op,1", "machine is empty"),
        ('m,w,,off,ns_per_op,"1,500"', "could be 1.5 or 1500"),
        ("m,w,,off,ns_per_op,1,5,2,fit,1,1", "11 cells under 10 columns"),
        ("m,w,,synch,ns_per_op,1", "did you mean 'sync'"),
        ("m,w,,off,ns,1", "unknown metric"),
        ("m,w,size=16MB,off,ns_per_op,1", "write 16MiB"),
        ("m,w,size=1.5 MB,off,ns_per_op,1", r"write 1\.5MiB"),
        ("m,w,size=0.1KiB,off,ns_per_op,1", "not a whole number of bytes"),
        ('m,w,"size=1,500KiB",off,ns_per_op,1', "thousands separator"),
        ("m,w,16MiB,off,ns_per_op,1", "key=value"),
        ("m,w,n=1 n=2,off,ns_per_op,1", "n appears twice"),
        ("m,w,,off,ns_per_op,1,2360", "not a clock in GHz"),
        ("m,w,,off,ns_per_op,1,,hold-out", "did you mean 'holdout'"),
        ("m,w,,off,ns_per_op,1,,,2", "outside spread_low"),
        ("m,w,,off,ns_per_op,1,,,,2", "format 2.*update mtesim"),
        ("m,w,,off,joules,1,,,,2", "format 2.*update mtesim"),
        ('m,w,,off,ns_per_op,1,,"fit\nm,w,,sync,ns_per_op,2', "quotes"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(read, row, message):
    with pytest.raises(UsageError, match=rf"in\.csv:4: .*{message}"):
        read(f"title\n{HEADER},ghz,role,spread_low,format\nm,w,,off,ns_per_op,1\n{row}\n")


def test_a_point_among_decimal_commas_is_ambiguous(read):
    with pytest.raises(UsageError, match=r":3: .*could be 1\.125 or 1125"):
        read(CLEAN.replace(",", ";").replace("1234.5", "1234,5"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected CSV text"),
        (HEADER, "no measurements"),
        (CLEAN.replace("metric", "unit"), "no metric column"),
        (CLEAN.replace("value", "value,value"), "'value' appears twice"),
    ],
)
def test_a_bad_file_is_refused(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"cannot read .*absent\.csv"):
        measurements.read([tmp_path / "absent.csv"])


def test_what_may_never_end_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", "/dev/zero"):
        with pytest.raises(UsageError, match="a pipe or a device"):
            measurements.read([path])


@pytest.mark.parametrize(
    ("size", "message"),
    [
        (textfile.MAX_BYTES + 1, "over the limit of 2 GiB"),
        (textfile.MAX_BYTES, r"in\.csv:4: this line is over the limit"),
        (len(CLEAN) + textfile.MAX_LINE_BYTES + 1, r"in\.csv:4: this line is over the limit"),
    ],
)
def test_too_many_bytes_are_refused(tmp_path, size, message):
    (tmp_path / "in.csv").write_text(CLEAN)
    os.truncate(tmp_path / "in.csv", size)
    with pytest.raises(UsageError, match=message):
        measurements.read([tmp_path / "in.csv"])


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_too_many_lines_are_refused_before_any_is_parsed(read, end):
    with pytest.raises(UsageError, match="over the limit of 10,000,000 lines"):
        read("not a header" + end * (textfile.MAX_LINES + 1))


def test_too_many_cells_are_refused(read):
    with pytest.raises(UsageError, match=r"over the limit of .* cells"):
        read(HEADER + "".join(f",c{n}" for n in range(1000)) + "\n" * 300_000)


def test_written_rows_read_back(tmp_path):
    rows = [dict(zip(measurements.REQUIRED, row, strict=True)) for row in EXPECTED]
    rows[0] |= {"variant": 'a=1, b="2"', "ghz": None}
    rows[1] |= {"ghz": math.nan}
    path = tmp_path / "new" / "out.csv"
    measurements.write(path, rows)
    table = measurements.read([path])
    assert required(table) == EXPECTED
    assert list(table.variant) == ['a=1, b="2"', ""]
    assert path.read_text().splitlines()[0] == f"{HEADER},variant,ghz,format"


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@a", "\t=a", "'=a", "''-a", "#a", "'a"])
def test_text_is_never_a_formula_and_reads_back_unchanged(tmp_path, text):
    row = dict(zip(measurements.REQUIRED, EXPECTED[0], strict=True))
    measurements.write(tmp_path / "out.csv", [row | {"machine": text, "source": text}])
    with (tmp_path / "out.csv").open() as file:
        assert not [c for cells in csv.reader(file) for c in cells if c.strip()[0] in "=+-@"]
    back = measurements.read([tmp_path / "out.csv"]).iloc[0]
    assert (back.machine.strip(), back.source) == (text.strip(), text)


def test_an_interrupted_write_leaves_the_last_file_whole(tmp_path):
    class Interrupts:
        def __str__(self):
            raise KeyboardInterrupt

    path = tmp_path / "out.csv"
    path.write_text(CLEAN)
    with pytest.raises(KeyboardInterrupt):
        measurements.write(path, [{"machine": "m"}, {"machine": Interrupts()}])
    assert (path.read_text(), list(tmp_path.iterdir())) == (CLEAN, [path])


def test_only_an_ordinary_file_is_replaced(tmp_path):
    with pytest.raises(UsageError, match=r"cannot write .*not an ordinary file"):
        measurements.write(tmp_path, [])
