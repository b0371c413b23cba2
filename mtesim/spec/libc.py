"""Whether a C library can tag its heap. glibc's NEWS for 2.44 says that it no longer does.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import re
from pathlib import Path

from mtesim.spec.programs import Program
from mtesim.util import file_cache

_TUNABLE = b"glibc.mem.tagging\0"
_DC_GVA = re.compile(rb"[\x60-\x7f]\x74\x0b\xd5")
_GLIBC_LINKER = "ld-linux-aarch64.so.1"
_FOLDERS = ("lib/aarch64-linux-gnu", "usr/lib/aarch64-linux-gnu", "lib", "usr/lib", "lib64")


def is_dynamic_glibc(program: Program) -> bool:
    return Path(program.interpreter or "").name == _GLIBC_LINKER


def tags_heap(program: Program, sysroot: Path | None) -> bool:
    """The tunable must be known, and malloc must have been built with tag instructions."""
    linker = program.linker_in(sysroot)
    if not linker or not sysroot:
        return file_tags_heap(program.path)
    libraries = filter(Path.is_file, (sysroot / folder / "libc.so.6" for folder in _FOLDERS))
    library = next(libraries, None)
    return _scan(linker)[0] and (not library or _scan(library)[1])


def file_tags_heap(path: Path) -> bool:
    """Whether a static program, or libc.a, can tag its heap."""
    return all(_scan(path))


@file_cache.until_changed
def _scan(path: Path) -> tuple[bool, bool]:
    """Whether the file has the tunable's name, and whether it has a tag instruction."""
    image = path.read_bytes()
    return _TUNABLE in image, bool(_DC_GVA.search(image))
