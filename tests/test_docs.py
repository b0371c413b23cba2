"""The manual's links resolve, and its tables of results are those of the recordings."""

import re
import subprocess
import sys
from functools import cache
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

from mtesim.util.paths import ROOT

README = ROOT / "README.md"
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [README, ROOT / "validation/hardware/README.md", *MANUAL]

# The plugin names a heading's anchor as GitHub does.
MARKDOWN = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=6)


@cache
def tokens(page):
    blocks = MARKDOWN.parse(page.read_text())
    return blocks + [child for block in blocks for child in block.children or []]


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    return [target for target in targets if target and not urlsplit(target).scheme]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not target.exists():
        return False
    return not anchor or any(token.attrs.get("id") == anchor for token in tokens(target))


def broken_links(page):
    return [link for link in links(page) if not resolves(page, link)]


def refresh_tables(*args):
    command = [sys.executable, ROOT / "scripts/refresh_tables.py", *args]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `kernel's` time\n\n[a](#the-kernels-time) [b](page.md#gone) ![c](gone.png)\n\n"
        "| In a table |\n|---|\n| [d](gone.md) |\n"
    )
    assert broken_links(page) == ["page.md#gone", "gone.png", "gone.md"]


def test_the_readme_links_to_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} <= set(links(README))


def test_every_page_that_the_sources_name_exists():
    folders = ("configs", "examples", "gem5-ext", "model", "mtesim", "quicksim", "scripts")
    folders += ("studies", "validation", "workloads")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    named = {
        name
        for path in sources
        if path.is_file() and path.suffix != ".pyc"
        for name in re.findall(r"docs/[\w-]+\.md", path.read_text(errors="replace"))
    }
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_tables_are_those_of_the_recordings():
    done = refresh_tables("--check")
    assert done.returncode == 0, f"run scripts/refresh_tables.py\n{done.stdout}{done.stderr}"


def test_an_edited_figure_is_caught_and_restored(tmp_path):
    original = (ROOT / "docs/studies.md").read_text()
    page = tmp_path / "studies.md"
    page.write_text(re.sub(r"\| 1\.00 ", "| 9.99 ", original, count=1))
    assert refresh_tables("--check", page).returncode == 1
    assert refresh_tables(page).returncode == 0
    assert page.read_text() == original
