"""The hardware CSV of one device, which only ever grows by whole groups of rows."""

import codecs
import csv
import fcntl
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mtesim.util.errors import UsageError
from mtesim.validation import measurements

_PAGE_COLUMNS = ("page_kib", "huge_pages")
COLUMNS = (
    *measurements.REQUIRED,
    *("rep", "ops", "engine", "compiler", "ghz", "source", "run_ghz", "cpufreq_khz", "governor"),
    *("cpus", "core", "midr", "device", "kernel", "sha256", "time", *_PAGE_COLUMNS, "format"),
)
_HEADERS = (COLUMNS, tuple(name for name in COLUMNS if name not in _PAGE_COLUMNS))
"""A file from an older mtesim lacks the page columns, so new rows go under a second header."""
_ELSEWHERE = "it is unchanged, so name another file with --output"

Row = Mapping[str, str]


def is_plain(text: str) -> bool:
    """Whether a cell is safe from being read as a formula or a comment, or breaking a line."""
    return text[:1].isalnum() and text.isprintable()


def plain(text: str) -> str:
    """Text from a device, stripped of whatever `is_plain` would refuse."""
    return re.sub(r"^[\W_]+", "", "".join(filter(str.isprintable, text)))


class Record:
    def __init__(self, path: Path, file: io.FileIO) -> None:
        self.path, self._file = path, file
        self._header: tuple[str, ...] = ()
        """The last header in the file."""
        self.rows: list[Row] = self._read()

    def require(self, what: str, cells: Row, among: Row | None = None) -> None:
        """Refuse the file unless every row that matches `among` has these cells."""
        for row in self.rows:
            if (among or {}).items() <= row.items():
                for column, cell in cells.items():
                    if row.get(column, cell) != cell:
                        raise UsageError(
                            f"{self.path} was measured with another {what} "
                            f"({column} is {row[column]!r} there, and {cell!r} now); {_ELSEWHERE}"
                        )

    def append(self, rows: Sequence[Row]) -> None:
        """Write all of the rows, or none."""
        size = self._file.seek(0, os.SEEK_END)
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
        if size and os.pread(self._file.fileno(), 1, size - 1) != b"\n":
            text.write("\n")
        if self._header != COLUMNS:
            writer.writeheader()
        writer.writerows({**row, "format": measurements.FORMAT} for row in rows)
        data = text.getvalue().encode()
        try:
            while data:
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            self._file.truncate(size)
            raise UsageError(f"cannot write {self.path}: {error.strerror}") from None
        self._header = COLUMNS
        self.rows += rows

    def _read(self) -> list[Row]:
        self._file.seek(0)
        header = self._file.readline(1000)
        if not header:
            return []
        # Rows in our layout could not be added to a table that has been saved in another.
        first = header.removeprefix(codecs.BOM_UTF8).rstrip()
        if first not in (",".join(names).encode() for names in _HEADERS):
            raise UsageError(f"{self.path} is not as `mtesim measure` writes it; {_ELSEWHERE}")
        try:
            text = (header + self._file.readall()).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise UsageError(
                f"{self.path} is not UTF-8, as the rows to be added are; "
                "save it as UTF-8, or name another file with --output"
            ) from None
        reader = csv.reader(io.StringIO(text, newline=None), strict=True)
        rows: list[Row] = []
        try:
            for cells in reader:
                if not "".join(cells).strip():
                    continue
                if (names := tuple(map(str.strip, cells))) in _HEADERS:
                    self._header = names
                    continue
                if len(cells) != len(self._header) or cells[-1] != str(measurements.FORMAT):
                    raise csv.Error(f"this is not a whole row of format {measurements.FORMAT}")
                rows.append(dict(zip(self._header, map(str.strip, cells), strict=True)))
        except csv.Error as error:
            where = f"{self.path}:{reader.line_num}"
            raise UsageError(f"{where}: {error}; delete it, or use another --output") from None
        if rows:
            measurements.read([self.path])  # Raises for a cell that `compare` would refuse.
        return rows


@contextmanager
def opened(path: Path) -> Iterator[Record]:
    """Lock the file against other writers. A new file that gets no rows is deleted again."""
    with ExitStack() as stack:
        try:
            is_new = not path.exists()
            if not is_new and not path.is_file():
                raise UsageError(f"--output {path}: expected a file, such as out/hardware.csv")
            path.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(io.FileIO(path, "a+"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another `mtesim measure` is writing {path}") from None
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from None
        try:
            yield Record(path, file)
        finally:
            if is_new and file.seek(0, os.SEEK_END) == 0:
                path.unlink(missing_ok=True)
