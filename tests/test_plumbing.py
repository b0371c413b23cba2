"""Replacing files in one step, and caching what was read from a file."""

import pytest

from mtesim.util import atomic, file_cache


def test_a_failed_draft_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic.replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_replacement_has_the_permissions_of_any_new_file(tmp_path):
    (tmp_path / "plain").touch()
    atomic.write_text(tmp_path / ("long" * 63), "new")
    assert len({path.stat().st_mode for path in tmp_path.iterdir()}) == 1


def test_an_error_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(OSError) as caught:
        atomic.write_text(tmp_path / "absent" / "result", "")
    assert caught.value.filename == str(tmp_path / "absent" / "result")


def test_only_the_named_paths_drafts_are_discarded(tmp_path):
    with atomic.replacing(tmp_path / "kept") as other:
        other.touch()
        with pytest.raises(FileNotFoundError), atomic.replacing(tmp_path / "lost") as draft:
            draft.touch()
            atomic.discard_drafts(tmp_path / "lost")
    assert list(tmp_path.iterdir()) == [tmp_path / "kept"]


def test_a_file_is_read_again_only_when_it_has_changed(tmp_path):
    reads, path = [], tmp_path / "program"
    read = file_cache.until_changed(lambda path: reads.append(path.read_text()))
    for text in ("first", "second"):
        path.write_text(text)
        read(path)
        read(path)
    assert reads == ["first", "second"]
