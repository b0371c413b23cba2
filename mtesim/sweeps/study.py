"""What a sweep varies, and the TOML file that says so."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mtesim.engines import selection
from mtesim.spec import machines, mixes, plugins, settings
from mtesim.spec.machine_keys import as_text
from mtesim.spec.settings import Settings
from mtesim.sweeps.published import Published
from mtesim.sweeps.published import parse as parse_published
from mtesim.util import toml_files
from mtesim.util.errors import UsageError, unknown
from mtesim.util.paths import STUDIES

FORMAT = 1
MOST_DESIGNS = 10_000
_TEXTS = ("title", "description", "engine")
_TABLES = ("run", "vary", "baseline", "confirm", "published")
_PARTS = ("format", "search", *_TEXTS, *_TABLES)


@dataclass(frozen=True)
class Level:
    """One value of a varied key, or a named set of several settings."""

    label: str
    settings: Settings


Grid = Mapping[str, Sequence[Level]]
"""A grid's points are every combination of one level of each key."""


@dataclass(frozen=True)
class Study:
    fixed: Settings
    grids: Sequence[Grid] = ({},)
    title: str = ""
    description: str = ""
    engine: str = "auto"
    baseline: Settings = field(default_factory=dict)
    """What a baseline changes besides turning MTE off."""
    confirm: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The labels that a point must have to be run in gem5 as well."""
    published: Sequence[Published] = ()
    search: int = 0
    """How many designs an optimiser may try. With 0, every point is run."""

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for grid in self.grids for key in grid))

    @property
    def plugins(self) -> list[str]:
        """The plug-ins of any point or baseline."""
        levels = [level.settings for grid in self.grids for key in grid for level in grid[key]]
        tables = [self.fixed, self.baseline, *levels]
        return [name for table in tables for name in settings.plugins_of(table)]

    def level(self, key: str, value: object) -> Level:
        """The key's own level that has this label, or else a new one."""
        own = {level.label: level for grid in self.grids for level in grid.get(key, ())}
        (new,) = _levels(key, [value])
        is_only_a_name = own and not any(key in level.settings for level in own.values())
        if is_only_a_name and new.label not in own and not isinstance(value, dict):
            raise unknown(key, new.label, own)
        return own.get(new.label, new) if not isinstance(value, dict) else new

    def varying(self, key: str, values: Sequence[object]) -> "Study":
        """A copy of the study, with `values` in place of the key's own levels."""
        key = settings.canonical(key)
        _levels(key, list(values))
        levels = [self.level(key, value) for value in values]
        return self.with_grids([{**grid, key: levels} for grid in self.grids], [key])

    def with_grids(self, grids: Sequence[Grid], changed: Iterable[str]) -> "Study":
        """The `changed` keys may lose the baseline's level, so it takes its settings along."""
        baseline = dict(self.baseline)
        for key in baseline.keys() & changed:
            kept = self.level(key, baseline[key])
            baseline[key] = {"name": kept.label, **kept.settings}
        return replace(self, grids=grids, baseline=baseline)


def names() -> list[str]:
    """The bundled studies."""
    return sorted(path.stem for path in STUDIES.glob("*.toml"))


def is_named_by(word: str) -> bool:
    return word.lower().endswith(".toml") or word in names()


def load(name: str) -> Study:
    """Load a bundled study by name, or a study file by path."""
    path = STUDIES / f"{name}.toml" if name in names() else Path(name)
    document = toml_files.read(path, "study", FORMAT)
    try:
        return _parse(document, path)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _parse(document: Mapping[str, object], path: Path) -> Study:
    for name in document:
        if name not in _PARTS:
            raise unknown("part of a study", name, _PARTS)
    if not document.keys() & {"run", "vary"}:
        raise UsageError("a study needs a [run] or a [vary] table")
    engine = selection.check_name(str(document.get("engine", "auto")))

    named: dict[tuple[str, str], Level] = {}

    def level(key: str, given: Level) -> Level:
        """A bare name stands for the set of settings that an earlier table gave it."""
        if given.settings == {key: given.label} and (key, given.label) in named:
            return named[key, given.label]
        named[key, given.label] = Level(given.label, _beside(path, given.settings))
        return named[key, given.label]

    def grid(table: object) -> Grid:
        return {
            key: [level(key, given) for given in _levels(key, values)]
            for key, values in _flat("vary", table).items()
        }

    vary = document.get("vary", {})
    study = Study(
        fixed=_beside(path, _flat("run", document.get("run", {}))),
        grids=[grid(table) for table in (vary if isinstance(vary, list) and vary else [vary])],
        title=str(document.get("title", path.stem)),
        description=str(document.get("description", "")),
        engine=engine,
        search=designs_to_try(document.get("search", 0)),
        baseline=_beside(path, _flat("baseline", document.get("baseline", {}))),
    )
    confirm = {
        key: [_label(study, "confirm", key, v) for v in (one if isinstance(one, list) else [one])]
        for key, one in _flat("confirm", document.get("confirm", {})).items()
    }
    published = parse_published(document.get("published", []), partial(_label, study, "published"))
    return replace(study, confirm=confirm, published=published)


def designs_to_try(value: object) -> int:
    if type(value) is not int or not 0 <= value <= MOST_DESIGNS:
        raise UsageError(f"search must be a whole number up to {MOST_DESIGNS:,}, not {value!r}")
    return value


def _flat(what: str, table: object) -> dict[str, object]:
    """Flatten the nested tables that TOML makes of unquoted dotted keys."""

    def entries(prefix: str, inner: Mapping[str, object]) -> Iterator[tuple[str, object]]:
        for name, value in inner.items():
            if isinstance(value, dict):
                yield from entries(f"{prefix}{name}.", value)
            else:
                yield settings.canonical(prefix + name), value

    if not isinstance(table, dict):
        raise UsageError(f"{what} must be a table, not {table!r}")
    return dict(entries("", table))


def _levels(key: str, values: object) -> list[Level]:
    if not isinstance(values, list) or not values or "" in values:
        raise UsageError(f"{key} is varied, so it needs a list of values, none of them empty")
    levels = []
    for value in values:
        if not isinstance(value, dict):
            label = " ".join(settings.command_of(value)) if key == "program" else value
            levels.append(Level(as_text(label), {key: value}))
        elif "name" in value:
            inner = _flat(key, value)
            levels.append(Level(as_text(inner.pop("name")), inner))
        else:
            raise UsageError(f"each table among the values of {key} needs a name")
    labels = [level.label for level in levels]
    for label in labels:
        if labels.count(label) > 1:
            raise UsageError(f"{key} has the value {label} twice")
    return levels


def _label(study: Study, where: str, key: str, value: object) -> str:
    """One of a varied key's own values, as another part of the study names it."""
    if key not in study.keys:
        raise unknown(f"varied key in {where}", key, study.keys)
    labels = list(dict.fromkeys(v.label for grid in study.grids for v in grid.get(key, ())))
    if as_text(value) not in labels:
        raise unknown(f"{key} in {where}", as_text(value), labels)
    return as_text(value)


def _beside(study: Path, table: Settings) -> Settings:
    """The settings, with relative paths resolved against the study's folder."""
    found = dict(table)
    for name in table.keys() & {"machine", "stdin", "sysroot", "disk"}:
        text = str(table[name])
        if name != "machine" or machines.is_path(text):
            found[name] = str(study.parent.resolve() / text)
    if "kernel" in table and (image := study.parent.resolve() / str(table["kernel"])).is_file():
        found["kernel"] = str(image)
    if "copy" in table:
        found["copy"] = [str(study.parent.resolve() / p) for p in settings.paths_of(table, "copy")]
    if "mix" in table:
        found["mix"] = [*mixes.beside(study.parent.resolve(), settings.paths_of(table, "mix"))]
    if "plugin" in table:
        found["plugin"] = [
            str(study.parent.resolve() / Path(name).expanduser())
            for name in settings.plugins_of(table)
            if name != plugins.NONE
        ]
    if "program" in table:
        program, *arguments = settings.command_of(table["program"])
        found["program"] = [str(study.parent.resolve() / program), *arguments]
    return found
