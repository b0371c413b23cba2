"""HTML pages from the folder templates/, in which all text is escaped."""

from collections.abc import Mapping
from pathlib import Path

import jinja2


def write(
    path: Path, template: str, shared: Mapping[str, object] | None = None, /, **values: object
) -> None:
    """`shared` is seen by imported templates too."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(shared or {})
    page = environment.get_template(template).render(**values)
    path.write_text(page, encoding="utf-8", errors="replace")
