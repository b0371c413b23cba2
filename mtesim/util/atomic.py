"""Replacing a file or a folder in one step, so that a reader never sees half of one."""

import glob
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path at which to make a draft. The draft becomes `path` unless the block raises."""
    with tempfile.TemporaryDirectory(prefix=_prefix(path), dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def write_text(path: Path, text: str) -> None:
    """An OSError names `path`, since the draft's name would mean nothing to the user."""
    try:
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def discard_drafts(path: Path) -> None:
    """Delete the drafts that killed processes left. The caller must be the only writer."""
    for scratch in path.parent.glob(f"{glob.escape(_prefix(path))}*"):
        shutil.rmtree(scratch)


def _prefix(path: Path) -> str:
    return f".{path.name[:48]}.draft-"
