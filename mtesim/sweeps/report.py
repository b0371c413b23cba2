"""A sweep's report.html."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mtesim.report import canvas, figure_files, pages
from mtesim.sweeps import figure, table
from mtesim.sweeps.progress import Progress
from mtesim.sweeps.study import Study
from mtesim.sweeps.table import Row
from mtesim.util.errors import UsageError

FILE_NAME = "report.html"
_MOST_ROWS = 2000


def forget(folder: Path) -> None:
    """Delete the report, so that an interrupted sweep does not leave an earlier sweep's."""
    with suppress(OSError):  # Writing the results will say why.
        (folder / FILE_NAME).unlink()


def write(folder: Path, study: Study, rows: Sequence[Row], made: Sequence[Progress]) -> None:
    title = study.title or f"A sweep of {', '.join(study.keys) or 'one point'}"
    listed = [row for row in rows if row["role"] == "point"]
    columns = list(dict.fromkeys([*study.keys, *table.DESCRIPTIONS]))
    shared = {c: listed[0].get(c) for c in columns if len({row.get(c) for row in listed}) == 1}
    versions = {k: v for p in made for r in p.results.values() for k, v in r.versions.items()}
    try:
        figure_files.clear(folder / figure_files.FOLDER)
        with canvas.style():
            drawing = figure.draw(title, study.keys, rows)
            image = drawing and figure_files.save(drawing, folder / figure_files.FOLDER)
        pages.write(
            folder / FILE_NAME,
            "sweep.html.j2",
            title=title,
            study=study,
            image=image,
            engine=made[0].engine,
            confirmed=len(made) > 1,
            versions=versions,
            shared=shared,
            columns=[column for column in columns if column not in shared],
            done=[row for row in listed if row.get("slowdown")],
            failed=[row for row in listed if row["status"] == "failed"],
            accuracy=table.accuracy(listed),
            warned=table.by_warning(listed),
            count=len(listed),
            most_rows=_MOST_ROWS,
        )
    except OSError as error:
        raise UsageError(f"cannot write the report in {folder}: {error.strerror}") from None
