"""The bundled workloads, as their C sources declare them (see workloads/runtime/workload.h).

gem5's embedded Python imports this module, so it uses the standard library only.
"""

import ast
import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtesim.util.errors import UsageError, unknown
from mtesim.util.paths import BUILD, WORKLOADS

COMPILERS = ("gcc", "clang")
GRANULE_BYTES = 16
_UNITS = {"GiB": 1 << 30, "MiB": 1 << 20, "KiB": 1 << 10, "": 1}
_FOLDERS = (".", "numeric", "defences")
_SERVERS = "servers"
_NUMERIC_HEADER = "runtime/numeric.h"

_STRINGS = r'(?:"(?:[^"\\]|\\.)*"\s*)+'
_DECLARATION = re.compile(
    r'^(WORKLOAD|SERVER|NUMBER|SIZE|CHOICE)\(((?:"(?:[^"\\]|\\.)*"|[^";])*)\);', re.MULTILINE
)
_KEEPS_BLOCKS = re.compile(r'^KEEPS_BLOCKS\((\w+),\s*(\w+),\s*"([^"]*)"\);', re.MULTILINE)
_NEEDS_MODULE = re.compile(r'^NEEDS_MODULE\((\w+),\s*"([^"]*)",\s*"(\w+)"\);', re.MULTILINE)
_FIELD = re.compile(rf"\.(\w+)\s*=\s*({_STRINGS}|\d+)")
_ARGUMENTS = re.compile(rf"\s*(\w+),\s*({_STRINGS}),\s*({_STRINGS}),\s*({_STRINGS})")


def parse_size(text: str) -> int | None:
    """The bytes in `16MiB` or `16777216`; None for anything else."""
    for unit, scale in _UNITS.items():
        if match := re.fullmatch(rf"([0-9]{{1,20}}){unit}", text, re.IGNORECASE):
            return int(match[1]) * scale
    return None


def format_size(size: int) -> str:
    """`size` in the largest unit that divides it."""
    unit = next(unit for unit, scale in _UNITS.items() if size % scale == 0) if size else ""
    return f"{size // _UNITS[unit]}{unit}"


@dataclass(frozen=True)
class Parameter:
    """One KEY=VALUE of a workload."""

    name: str
    kind: str  # "number", "size" or "choice"
    default: str
    allowed: str  # "LOW..HIGH", or "this|that" for a choice
    help: str

    def check(self, text: str) -> str:
        """Return `text` as the workload would print it, or refuse it."""
        if self.kind == "choice":
            if text not in self.allowed.split("|"):
                raise unknown(f"{self.name} value", text, self.allowed.split("|"))
            return text
        low, high = (parse_size(limit) or 0 for limit in self.allowed.split(".."))
        value = parse_size(text)
        if self.kind == "size":
            if value is not None and low <= value <= high and value % GRANULE_BYTES == 0:
                return format_size(value)
            wanted = f"a multiple of {GRANULE_BYTES} bytes (or KiB, MiB, GiB)"
        else:
            if value is not None and low <= value <= high and text.isdigit():
                return str(value)
            wanted = "a whole number"
        raise UsageError(f"{self.name}={text}: expected {wanted} in {self.allowed}")


@dataclass(frozen=True)
class Workload:
    """One program in workloads/. `parameters` identify an experiment; ops and reps do not."""

    name: str
    summary: str
    source: Path
    optimisation: str
    ops: int
    simulated_ops: int
    has_baseline: bool
    """False for a workload made of tag instructions, which has a time but no slowdown."""
    is_numeric: bool
    """Whether the workload is built through WebAssembly as well."""
    parameters: tuple[Parameter, ...]
    flags: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    debian: str = ""
    """The packages that have `libraries`. Without those packages, the workload is not built."""
    tags_heap: bool = False
    """Whether the workload needs malloc to tag its blocks."""
    keeps_blocks: tuple[str, str, str] | None = None
    """The arguments of KEEPS_BLOCKS: a size parameter, a choice parameter, and "these|values"."""
    packages: tuple[str, ...] = ()
    """For a server workload, which needs a kernel: the packages that it runs."""
    files: tuple[str, ...] = ()
    """The programs and folders of those packages that it needs."""
    needs_module: tuple[str, str, str] | None = None
    """The arguments of NEEDS_MODULE: a choice parameter, one of its values, and the module."""

    def module_for(self, params: Mapping[str, str]) -> str | None:
        """The kernel module that the workload loads, given these parameters."""
        if not self.needs_module:
            return None
        choice, value, module = self.needs_module
        return module if params.get(choice) == value else None

    def block_kept_per_op(self, params: Mapping[str, str]) -> int | None:
        """The bytes of the block that each operation leaves allocated, if there is one."""
        if not self.keeps_blocks:
            return None
        size, choice, values = self.keeps_blocks
        return parse_size(params[size]) if params[choice] in values.split("|") else None

    def choices(self, name: str) -> list[str]:
        return next(p for p in self.parameters if p.name == name).allowed.split("|")

    @property
    def binary(self) -> Path:
        return self.binary_by(COMPILERS[0])

    def binary_by(self, compiler: str) -> Path:
        return binary_of(self.name, compiler)

    def parse(self, args: Sequence[str]) -> dict[str, str]:
        """Check KEY=VALUE words, and return those given. The last of a repeated key wins."""
        run_length = (
            Parameter("ops", "number", str(self.simulated_ops), "1..1000000000000", "operations"),
            Parameter("reps", "number", "1", "1..1000", "measured regions"),
        )
        accepted = {parameter.name: parameter for parameter in self.parameters + run_length}
        values = {}
        for word in args:
            key, equals, text = word.partition("=")
            if not equals:
                raise UsageError(
                    f"{self.name} takes KEY=VALUE words, not {word!r} (keys: {', '.join(accepted)})"
                )
            if key in ("mte", "seed", "machine"):
                raise UsageError(f"{word}: use the option --{key} {text}")
            if key not in accepted:
                raise unknown(f"{self.name} parameter", key, accepted)
            values[key] = accepted[key].check(text)
        return values


def names() -> list[str]:
    """The name of every workload that runs without a kernel, sorted."""
    return sorted(_sources(WORKLOADS, _FOLDERS))


def server_names() -> list[str]:
    """The name of every workload that needs a kernel, sorted."""
    return sorted(_sources(WORKLOADS, (_SERVERS,)))


def binary_of(name: str, compiler: str) -> Path:
    folder = "workloads" if compiler == COMPILERS[0] else f"workloads-{compiler}"
    return BUILD / folder / name


def load(name: str) -> Workload:
    """Read a workload's declarations from its source."""
    if name not in (sources := _sources(WORKLOADS, (*_FOLDERS, _SERVERS))):
        raise unknown("workload", name, sorted(sources))
    return _read(sources[name])


@functools.cache
def _sources(folder: Path, parts: tuple[str, ...]) -> dict[str, Path]:
    return {path.stem: path for part in parts for path in (folder / part).glob("*.c")}


@functools.cache
def _read(source: Path) -> Workload:
    try:
        text = source.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{source} is not UTF-8 text; save it as UTF-8") from None
    is_numeric = f'#include "{_NUMERIC_HEADER}"' in text
    if is_numeric:
        text += (WORKLOADS / _NUMERIC_HEADER).read_text(encoding="utf-8")
    fields: dict[str, str] = {}
    parameters = []
    for macro, body in _DECLARATION.findall(text):
        if macro in ("WORKLOAD", "SERVER"):
            fields |= {key: _literal(value) for key, value in _FIELD.findall(body)}
        elif match := _ARGUMENTS.fullmatch(body):
            default, allowed, help_text = map(_literal, match.groups()[1:])
            parameters.append(Parameter(match[1], macro.lower(), default, allowed, help_text))
        else:
            raise UsageError(f'{source}: expected {macro}(name, "default", "allowed", "help");')
    for required in ("summary", "optimisation", "ops", "simulated_ops"):
        if required not in fields:
            raise UsageError(f"{source}: WORKLOAD(...) must set .{required} to a literal")
    return Workload(
        name=source.stem,
        summary=fields["summary"],
        source=source,
        optimisation=fields["optimisation"],
        ops=int(fields["ops"]),
        has_baseline=fields.get("uses_tags", "0") == "0",
        simulated_ops=int(fields["simulated_ops"]),
        is_numeric=is_numeric,
        parameters=tuple(parameters),
        flags=tuple(fields.get("flags", "").split()),
        libraries=tuple(fields.get("libraries", "").split()),
        debian=fields.get("debian", ""),
        tags_heap=fields.get("tags_heap", "0") != "0",
        keeps_blocks=next(iter(_KEEPS_BLOCKS.findall(text)), None),
        needs_module=next(iter(_NEEDS_MODULE.findall(text)), None),
        packages=tuple(filter(None, fields.get("packages", "").split(","))),
        files=tuple(fields.get("files", "").split()),
    )


def _literal(text: str) -> str:
    """The value of a C number or of adjacent C strings, which Python spells the same way."""
    return str(ast.literal_eval(f"({text})"))
