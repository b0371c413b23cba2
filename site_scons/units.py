"""Several sources as one file. Nearly all of a compiler's time goes on the headers they share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any


def text(sources: Iterable[Path], renamed: Sequence[str] = ()) -> str:
    """`renamed` lists names that every source defines for itself."""
    lines = []
    for number, source in enumerate(sources):
        lines += [f"#undef {name}\n#define {name} {name}_{number}\n" for name in renamed]
        lines.append(f'#include "{source.resolve()}" // NOLINT\n')
    return "".join(lines)


def unit(env: Any, name: str, sources: Iterable[Path], renamed: Sequence[str] = ()) -> Any:
    return env.Textfile(
        f"build/units/{name}.cc",
        [env.Value(text(sources, renamed))],
        TEXTFILESUFFIX="",
        LINESEPARATOR="",
    )


def of_folder(env: Any, folder: Path) -> Any:
    return unit(env, "-".join(folder.parts[-2:]), sorted(folder.glob("*.cc")))
