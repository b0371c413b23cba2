"""Reading a user's TOML file."""

import copy
import functools
import tomllib
from pathlib import Path
from typing import Any

from mtesim.util.errors import UsageError


@functools.lru_cache(maxsize=32)
def _parse(text: str) -> dict[str, Any]:
    """A run loads its machine several times, and parsing is most of the cost."""
    return tomllib.loads(text)


def read(path: Path, what: str, *versions: int) -> dict[str, Any]:
    """Read a file of one of these formats. A file with no `format` key has the first."""
    try:
        document = copy.deepcopy(_parse(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise UsageError(f"cannot read the {what} {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text, which TOML requires") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    if str(found := document.get("format", versions[0])) not in map(str, versions):
        raise UsageError(f"{path}: format {found!r} is not one that this mtesim reads")
    return document
