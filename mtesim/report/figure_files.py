"""A figure as an image inside the page, and as a PDF beside it."""

import base64
import hashlib
import io
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from mtesim.report.canvas import Drawing

FOLDER = "figures"
_PIXELS_AN_INCH = 96
_DENSE_ZOOM = 1.3  # A scatter plot is drawn small, so that a phone need not shrink its text far.
_MAX_PDF_BYTES = 20 << 20

# Each PDF holds a digest of its own name and bytes. So a PDF that a user has made, renamed or
# annotated is never deleted as ours, and no separate list of our files is needed.
_BLANK_SEAL = "mtesim-" + "0" * 64
_SEAL = re.compile(rb"mtesim-[0-9a-f]{64}")


@dataclass(frozen=True)
class Image:
    """What the page needs to show a drawing."""

    title: str
    note: str
    uri: str
    width: int
    pdf: str


def clear(folder: Path) -> None:
    """Delete the PDFs that an earlier report left, and nothing else."""
    for path in folder.glob("*.pdf"):
        if _is_ours(path):
            path.unlink()


def save(drawing: Drawing, folder: Path) -> Image:
    figure, image, pdf = drawing.figure, io.BytesIO(), io.BytesIO()
    scale = _PIXELS_AN_INCH * (_DENSE_ZOOM if drawing.is_dense else 1)
    if drawing.is_dense:
        kind = "png"
        figure.savefig(image, format=kind, dpi=1.75 * scale, pil_kwargs={"compress_level": 3})
    else:
        kind = "svg+xml"
        figure.savefig(image, format="svg", metadata={"Date": None})
    figure.savefig(pdf, format="pdf", metadata={"Keywords": _BLANK_SEAL, "CreationDate": None})
    folder.mkdir(exist_ok=True)
    path = _free_path(folder, drawing.name)
    path.write_bytes(_sealed(path.name, pdf.getvalue()))
    return Image(
        drawing.title,
        drawing.note,
        f"data:image/{kind};base64,{base64.b64encode(image.getvalue()).decode('ascii')}",
        round(figure.get_figwidth() * scale),
        f"{folder.name}/{path.name}",
    )


def _free_path(folder: Path, name: str) -> Path:
    stem = "-".join(re.findall("[a-z0-9]+", name.lower()))[:60]
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.pdf" for n in itertools.count(1))
    return next(path for path in paths if not (path.exists() or path.is_symlink()))


def _sealed(name: str, pdf: bytes) -> bytes:
    blank = _SEAL.sub(_BLANK_SEAL.encode(), pdf)
    digest = hashlib.sha256(name.encode(errors="replace") + blank).hexdigest()
    return _SEAL.sub(f"mtesim-{digest}".encode(), blank)


def _is_ours(path: Path) -> bool:
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _MAX_PDF_BYTES:
            return False
        pdf = path.read_bytes()
    except OSError:
        return False
    return bool(_SEAL.search(pdf)) and _sealed(path.name, pdf) == pdf
