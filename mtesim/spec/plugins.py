"""Plug-ins: C++ files that add a mechanism, and what each declared when it was last built."""

import functools
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtesim.util import digests
from mtesim.util.errors import UsageError
from mtesim.util.paths import BUILD, EXTENSION, MODEL

FORMAT = 1
MANIFEST = "plugin.json"
NONE = "none"
"""Stands for no plug-in, so that a sweep can vary `plugin`."""

_INCLUDE = b'#include "model/plugin.hh"'
# Where the first release had users put their policies.
OLD_MODEL = EXTENSION / "model"


@dataclass(frozen=True)
class DeclaredKey:
    """A machine key, in the text that model/util/keys.hh gives."""

    name: str
    type: str
    default: str
    help: str
    allowed: Sequence[str]


@dataclass(frozen=True)
class Plugin:
    """The contents of a plugin.json."""

    source: str
    sha256: str
    library: str
    """The shared object. Its name changes with its contents."""
    mechanisms: Mapping[str, Sequence[str]]
    """Their names, by role, such as "tag store"."""
    keys: Sequence[DeclaredKey]
    counters: Mapping[str, str]
    inputs: Mapping[str, str]
    """The `state_of` each file that it was built from."""


def model_sources() -> list[Path]:
    return sorted([*MODEL.rglob("*.cc"), *OLD_MODEL.rglob("*.cc")])


@functools.cache
def bundled() -> list[Path]:
    """The plug-ins in the model's own folders, which every run loads."""
    return [path for path in model_sources() if _INCLUDE in path.read_bytes()]


def built_in_policies(*folders: Path) -> tuple[str, ...]:
    """A policy that is compiled into the engines has the name of its file."""
    files = (path for folder in folders for path in folder.glob("*.cc"))
    return tuple(sorted(path.stem for path in files if path not in bundled()))


def resolved(names: Iterable[str]) -> tuple[str, ...]:
    """The absolute paths of the files that a user named, each once."""
    paths = [Path(name).expanduser() for name in names if name != NONE]
    for path in paths:
        if not path.is_file():
            raise UsageError(f"the plug-in {path} is not a file")
    return tuple(dict.fromkeys(str(path.resolve()) for path in paths))


def with_bundled(sources: Iterable[str]) -> list[Path]:
    return list(dict.fromkeys([*bundled(), *map(Path, resolved(sources))]))


def folder_of(source: Path) -> Path:
    return BUILD / "plugins" / digests.of_words([str(source)])[:16]


def state_of(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_current(source: Path) -> bool:
    """Whether a plug-in has been built since it, or anything that it includes, last changed."""
    plugin = _read(source)
    return bool(plugin and all(state_of(path) == was for path, was in plugin.inputs.items()))


def load(sources: Iterable[str] = ()) -> tuple[Plugin, ...]:
    """The bundled plug-ins and these, which must have been built."""
    found = []
    for source in with_bundled(sources):
        if not (plugin := _read(source)):
            raise UsageError(
                f"the plug-in {source} is not built: run `mtesim build --plugin {source}`"
            )
        found.append(plugin)
    return tuple(found)


def _read(source: Path) -> Plugin | None:
    """None if the manifest is missing, damaged or of another format: a build replaces it."""
    try:
        fields = json.loads((folder_of(source) / MANIFEST).read_bytes())
        if fields.pop("format") != FORMAT:
            return None
        return Plugin(**{**fields, "keys": [DeclaredKey(**key) for key in fields["keys"]]})
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
