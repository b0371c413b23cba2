"""The report: its page, figures, PDFs, summary and terminal table."""

import base64
import html
import json
import re
import shutil
from xml.etree import ElementTree

import matplotlib
import pytest

from mtesim.report import canvas
from mtesim.validation import digest, instructions, report, scoring, terminal
from mtesim.validation.plot import diagonal, heatmaps, kernels, sweeps
from mtesim.validation.points import Experiment, Point
from mtesim.validation.scoring import Pair

LIMITS = digest.limits([])


def pair(model, measured, what="chip loop n=1", mte="sync", metric="slowdown", **others):
    """`what` is a machine, a workload and its parameters. `variant` is the model's."""
    experiment = Experiment(*(what.split(" ", 2) if isinstance(what, str) else what))
    common = {"experiment": experiment, "mte": mte, "metric": metric, "where": "f:1"}
    common |= {"ghz": others.pop("ghz", None), "source": "", "role": "holdout", "reason": ""}
    ours = {"value": model, "low": model, "high": model, "engine": "quick"}
    ours["variant"] = others.pop("variant", "")
    theirs = {"value": measured, "low": measured, "high": measured, "engine": "", "variant": ""}
    return Pair(Point(**common | ours), Point(**common | theirs | others), model)


def compared(pairs, unmatched=()):
    return scoring.score([p.model for p in pairs], [*(p.reference for p in pairs), *unmatched])


def write(folder, pairs, unmatched=()):
    report.write_html(folder / "report.html", compared(pairs, unmatched), None, [])
    return (folder / "report.html").read_text()


def pdfs(folder):
    return sorted(path.name for path in (folder / "figures").iterdir())


def drawn_texts(page):
    """The words of each vector figure, which must be well-formed."""
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', page)
    return [" ".join(ElementTree.fromstring(base64.b64decode(i)).itertext()) for i in images]


def values(places):
    return pytest.approx([10**place for place in places])


def suite(machine="chip", **others):
    def one(model, measured, what, *mode, **more):
        return pair(model, measured, (machine, *what.split(" ", 1)), *mode, **others | more)

    return [
        one(1.0, 1.1, "chase size=1KiB"),
        one(1.2, 2.0, "chase size=1MiB"),
        one(4.0, 5.0, "chase size=1MiB", "off", "ns_per_op"),
        one(3.0, 5.76, "array-list length=8 size=1KiB stride=64"),
        one(0.5, 1.0, "tag-rate op=stg", "sync", "cycles_per_op"),
        one(2.0, 3.4, "gemm form=wasm"),
        one(1.0, 9.0, "loop n=1", role="suspect", reason="the clock drifted"),
    ]


def test_the_page_has_its_parts_in_order_and_needs_no_other_file(tmp_path):
    page = write(tmp_path, suite(), [pair(1, 1, "chip lonely n=1").reference])
    assert re.findall(r"<(?:h2 [^>]*|summary)>([^<(]*[^<( ])", page) == [
        "Hold-out error by workload",
        "Model against silicon",
        "Size sweeps",
        "List of arrays",
        "Instruction rates",
        "Numeric kernels",
        "Worst points",
        "Details",
        "The scores in full",
        "Baselines and other times",
        "All points",
        "Suspect points, and why",
        "Unmatched points",
        "gem5 against the quick engine",
    ]
    verdict = page[: page.index("<h2")]
    assert "against silicon: 34.5% on 4 hold-out points" in verdict
    assert "better than assuming that MTE is free, which gives 53.1%" in verdict
    assert "<strong>2 of 3</strong>cliffs found, with 1 missed and 0 invented" in verdict.replace(
        "&nbsp;", " "
    )
    assert "made by the quick engine" in verdict
    assert "the clock drifted" in page
    assert not re.search(r'<script|<link|url\(|src="(?!data:)|href="(?!#)', page)
    assert sorted(re.findall(r"figures/([^<]*)", page)) == pdfs(tmp_path)
    assert len(pdfs(tmp_path)) == page.count("<img") == 5
    assert all(path.read_bytes().startswith(b"%PDF") for path in tmp_path.glob("figures/*"))


@pytest.mark.parametrize(
    ("only", "figure"),
    [(pair(3, 1), "slowdowns.pdf"), (pair(1e-9, 1e9, mte="off", metric="ns_per_op"), "times.pdf")],
)
def test_one_point_has_no_empty_sections(tmp_path, only, figure):
    page = write(tmp_path, [only])
    assert re.findall(r'<h2 id="(\w+)', page) == ["scatter", "worst", "details"]
    assert page.count("<details") == 3
    assert pdfs(tmp_path) == [figure]
    assert ("worse than assuming" in page) == only.is_slowdown


@pytest.mark.parametrize(
    ("model", "words"), [(1.5, "better"), (1.05, "little better"), (1, "no better"), (4, "worse")]
)
def test_the_verdict_claims_no_more_than_the_margin(capsys, model, words):
    terminal.show(compared([pair(model, 2)]), None, "report.html")
    assert f"That is {words} than assuming that MTE is free: 50.0%" in capsys.readouterr().out


def test_names_stay_text_and_an_emulator_is_not_silicon(tmp_path):
    name = "_<b>$\\x{$/../\x01\u4e2d"
    pairs = suite(name, source=name, engine="qemu", variant=name)
    pairs += [pair(1, 1, (name, f"../{name}", f"size={n}"), engine="qemu") for n in (1, 2)]
    with matplotlib.rc_context({"text.usetex": True}):
        page = write(tmp_path, pairs)
    assert "<b>" not in page
    assert html.escape(name) in page
    assert page.count("silicon") == 1
    texts = drawn_texts(page)
    assert len(texts) == 4
    assert all("_<b>$\\x{$" in text and "silicon" not in text for text in texts)
    assert all(re.fullmatch(r"[a-z0-9-]+\.pdf", name) for name in pdfs(tmp_path))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["figures", "report.html"]


def test_only_our_own_old_pdfs_are_removed(tmp_path):
    write(tmp_path, [pair(1, 1, f"chip old size={n}") for n in (1, 2)])
    folder = tmp_path / "figures"
    shutil.copy(folder / "sweep-old.pdf", folder / "kept.pdf")
    (folder / "mine.pdf").write_text("mine")
    (folder / "link.pdf").symlink_to("sweep-old.pdf")
    annotated = (folder / "slowdowns.pdf").read_bytes() + b"% a note\n"
    (folder / "slowdowns.pdf").write_bytes(annotated)

    for _ in range(2):
        assert "figures/slowdowns-2.pdf" in write(tmp_path, [pair(1, 1)])
        assert pdfs(tmp_path) == [
            f"{name}.pdf" for name in ("kept", "link", "mine", "slowdowns-2", "slowdowns")
        ]
    assert (folder / "slowdowns.pdf").read_bytes() == annotated


def test_the_scatter_has_the_reference_across_and_keeps_the_worst_when_it_samples():
    pairs = [pair(1, 1, f"chip loop n={n}") for n in range(200)]
    pairs[7] = pair(9, 2, "chip loop n=7")
    (drawing,) = diagonal.draw("slowdowns", pairs, "silicon", 50)
    (marks,) = (line for line in drawing.figure.axes[0].lines if line.get_marker() == "o")
    assert len(marks.get_xdata()) <= 50
    assert values(marks.get_xydata()[0]) == [2, 9]
    assert "Of 200 points" in drawing.note


def test_a_sweep_is_in_order_of_size_with_each_source_apart():
    sizes = {"16MiB": 3, "2KiB": 1, "512KiB": 2}
    pairs = [pair(v, 10 * v, f"chip chase size={s}", source="a") for s, v in sizes.items()]
    pairs += [pair(5, 50, "chip chase size=16MiB", source="b")]
    (drawing,), note = sweeps.draw(pairs, "silicon", 10)
    (axes,) = drawing.figure.axes
    lines = {(line.get_linestyle(), line.get_marker()): line for line in axes.lines[::-1]}
    assert list(lines["-", "None"].get_xdata()) == [11, 19, 24]
    assert values(lines["-", "None"].get_ydata()) == [1, 2, 3]
    assert values(lines["--", "None"].get_ydata()) == [5, 5]
    assert values(lines["None", "o"].get_ydata()) == [30, 10, 20]
    assert values(lines["None", "s"].get_ydata()) == [50]
    assert not note


@pytest.mark.parametrize(
    "both",
    [
        ("a chase size=1", "b chase size=2"),
        ("a chase k=1 size=1", "a chase k=2 size=2"),
        ("a chase pagesize=1", "a chase pagesize=2"),
        ("a chase size=big", "a chase size=0"),
        ("a array-list size=1", "a array-list size=2"),
    ],
)
def test_what_is_no_sweep(both):
    assert sweeps.draw([pair(1, 1, what) for what in both], "silicon", 10) == ([], "")


def test_the_heat_maps_are_sparse_and_share_a_scale():
    pairs = [
        pair(2, 4, "chip array-list length=8 size=1KiB stride=128"),
        pair(4, 1, "chip array-list length=8 size=256 stride=16", role="suspect"),
    ]
    (drawing,), _ = heatmaps.draw(pairs, "silicon", LIMITS)
    silicon, model, _ = drawing.figure.axes
    cells = [
        {t.get_position(): t.get_text() for t in axes.texts if t.get_text()[-1] in "0)"}
        for axes in (silicon, model)
    ]
    assert cells == [{(1, 1): "4.00", (0, 0): "(1.00)"}, {(1, 1): "2.00", (0, 0): "(4.00)"}]
    assert silicon.patches[0].get_facecolor() == model.patches[1].get_facecolor()
    assert silicon.patches[0].get_facecolor() != model.patches[0].get_facecolor()


def test_the_instruction_table_derives_each_rate_from_its_own_side():
    store = "chip access-rate op=str page=tagged"
    pairs = [
        pair(0.5, 0.125, store, "off", "cycles_per_op"),
        pair(10, 20, store),
        pair(1, 20, store, variant="faster"),
        pair(1.5, 3, "chip access-rate op=ldr page=tagged"),
        pair(0.5, 1, "chip tag-rate op=stg", metric="ns_per_op", ghz=2),
        pair(2, 3, "chip tag-rate op=irg-chain", metric="cycles_per_op"),
    ]
    table = instructions.table(pairs, 7)
    assert {(r.op, r.mte, c.variant): str(cell) for (r, c), cell in table.cells.items()} == {
        ("str", "off", ""): "2.00 / 8.00",
        ("str", "sync", ""): "0.20 / 0.40",
        ("str", "sync", "faster"): "2.00 / 0.40",
        ("ldr", "sync", ""): "1.50x / 3.00x",
        ("stg", "sync", ""): "1.00 / 0.50",
        ("irg-chain", "sync", ""): "2.00 / 3.00",
    }
    assert [row.op for row in table.rows] == ["ldr", "str", "str", "irg-chain", "stg"]


def test_two_sources_of_an_instruction_have_a_column_each():
    pairs = [pair(1, 1, "chip tag-rate op=stg", metric="cycles_per_op", source=s) for s in "ab"]
    assert [column.source for column in instructions.table(pairs, 7).columns] == ["a", "b"]


def test_the_kernels_mean_is_of_scored_points():
    pairs = [
        pair(1, 2, "chip gemm dataset=large form=wasm"),
        pair(4, 8, "chip gemm dataset=large form=native"),
        pair(9, 1, "chip lu dataset=large form=wasm", role="suspect"),
        pair(1, 1, "chip chase form=words"),
    ]
    (drawing,) = kernels.draw(pairs, "silicon", LIMITS)
    (axes,) = drawing.figure.axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels == ["gemm native", "gemm", "lu", "geometric mean"]
    (model,) = (line for line in axes.lines if line.get_marker() == "|")
    assert values(model.get_xdata()) == [4, 1, 9, 2]


@pytest.mark.parametrize(("low", "high"), [(1, 1), (0.9, 1.3), (3.1, 3.2), (1, 18), (1e-9, 1e9)])
def test_every_axis_has_a_few_labels_in_the_right_places(low, high):
    axes = canvas.panel(canvas.page(2, 2), 0, 0, 1.3, 1.3)
    canvas.mark(axes.yaxis, canvas.span([low, high]), 1.3)
    labels = [float(label.get_text()) for label in axes.get_yticklabels()]
    assert 2 <= len(labels) <= 8
    assert values(axes.get_yticks()) == labels


@pytest.fixture(scope="module")
def many():
    kinds = ("w{n} k=1", "s{k} size={n}", "k{n} form=wasm", "tag-rate op=x{n}")
    kinds += ("array-list length={n} size=64 stride={k}",)
    return [
        pair(1 + n % 13, 1 + n % 7, f"m{n % 31} " + kinds[n % 5].format(n=n + 1, k=n % 11))
        for n in range(12_000)
    ]


def test_a_large_page_is_bounded_and_says_so(tmp_path, many):
    page = write(tmp_path, many)
    assert len(page) < 1_500_000
    assert len(pdfs(tmp_path)) == 4
    for admission in (
        "leaves out 24 machines",
        "Of 12,000 points",
        "room here for only",
        "of 2,400 cells",
        "of 2,400 points",
        "the worst 200 of 12,000",
    ):
        assert admission in page


def test_the_summary_has_every_point_on_a_line_of_its_own(tmp_path, many):
    awkward = pair(3, 2, (', {"machine":', "loop", "n=1"))
    report.write_summary(tmp_path / "summary.json", compared([awkward, *many]), 5)
    text = (tmp_path / "summary.json").read_text()
    summary = json.loads(text)
    assert len(summary["points"]) == text.count('\n  {"machine"') == 12_001
    assert (summary["passed"], summary["unmatched"], summary["engines"]) == (False, [], ["quick"])
    first = summary["points"][0]
    assert (first["machine"], first["model"], first["error_pct"]) == (', {"machine":', 3, 50)


@pytest.mark.parametrize("size", [1, 8, 16, 17, 100, 12_000])
def test_the_terminal_table_is_short_and_narrow(capsys, many, size):
    long = pair(1e9, 1e-3, ("m" * 99, "w" * 99, "n=" + "9" * 99), source="s" * 99)
    terminal.show(compared([long, *many[: size - 1]]), 10, "report.html")
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 28
    assert max(map(len, lines)) <= 80
    assert lines[-1] == "Report: report.html"


def test_the_terminal_shows_each_workloads_cliff_among_many_points(capsys):
    pairs = [pair(20, 20 + n, f"m{n % 7} tall n={n}") for n in range(100)]
    terminal.show(compared([*pairs, pair(7.22, 6.96, "m0 low n=0")]), None, "report.html")
    assert re.search(r"m0 low n=0 +7\.22x +6\.96x +\+3\.7%", capsys.readouterr().out)
