"""The machine keys that there are once plug-ins have added theirs, and the checks on them."""

import re
from collections.abc import Sequence

from mtesim.spec import machine_keys
from mtesim.spec.machine_keys import KEYS, Key, Value
from mtesim.spec.plugins import DeclaredKey, Plugin
from mtesim.util.errors import UsageError

_NAME = "[a-z][a-z0-9_]*"
# These are parts of a machine file, of a result's `machine` or of the engines' settings.
_RESERVED_SECTIONS = (
    "format",
    "extends",
    "description",
    "name",
    "provenance",
    "plugins",
    "run",
    "env",
)
# Counters become columns, beside these, in a sweep's results and in the Python API's.
_RESERVED_COUNTERS = re.compile(
    r"(\w+_)?slowdown(_m\w+)?|((common_)?baseline_)?cycles(_per_op)?|instructions|peak_pages"
    r"|memory_ratio|baseline|status|published_source|workload|params|machine|mte"
    r"|role|engine|error|warnings|folder|format"
)
# The key that chooses among the mechanisms of a role. Other mechanisms act once loaded.
_CHOSEN_BY = {"tag store": "tagstore.kind", "replacement policy": "tagstore.replacement"}


def all_keys(plugins: Sequence[Plugin]) -> dict[str, Key]:
    """The built-in keys and then the plug-ins' keys. Declarations that clash are refused."""
    keys = dict(KEYS)
    taken = {("key", name): "mtesim" for name in KEYS}
    taken |= {
        (role, name): "mtesim" for role, key in _CHOSEN_BY.items() for name in KEYS[key].choices
    }
    for plugin in plugins:
        try:
            for role, name in _declarations(plugin):
                if (role, name) in taken:
                    raise UsageError(f"{taken[role, name]} already has a {role} called {name}")
                taken[role, name] = plugin.source
            keys |= {declared.name: _key_of(declared) for declared in plugin.keys}
        except UsageError as error:
            raise UsageError(f"{plugin.source}: {error}") from None
        for role, key in _CHOSEN_BY.items():
            keys[key] = machine_keys.with_choices(keys[key], plugin.mechanisms.get(role, ()))
    return keys


def defaults(plugins: Sequence[Plugin]) -> dict[str, Value]:
    declared = (key for plugin in plugins for key in plugin.keys)
    return {key.name: _key_of(key).convert(key.name, key.default) for key in declared}


def _declarations(plugin: Plugin) -> list[tuple[str, str]]:
    if not plugin.mechanisms:
        raise UsageError(
            "it adds no mechanism; register its class with a line such as "
            '`const bool added = CheckRules::add<MyRule>("my-rule");`'
        )
    for name in plugin.counters:
        if not re.fullmatch(_NAME, name):
            raise UsageError(f"a counter's name has only a-z, 0-9 and _, unlike {name!r}")
        if _RESERVED_COUNTERS.fullmatch(name):
            raise UsageError(f"a counter cannot be called {name}, which is a column of results")
    mechanisms = [(role, name) for role, names in plugin.mechanisms.items() for name in names]
    for role, name in mechanisms:
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise UsageError(f"a {role}'s name has only letters, digits and _.-, unlike {name!r}")
    keys = [("key", key.name) for key in plugin.keys]
    return [*mechanisms, *keys, *(("counter", name) for name in plugin.counters)]


def _key_of(declared: DeclaredKey) -> Key:
    name, allowed = declared.name, declared.allowed
    if not re.fullmatch(rf"{_NAME}\.{_NAME}", name):
        raise UsageError(f"a key is named section.name, in a-z, 0-9 and _, unlike {name!r}")
    if (section := name.partition(".")[0]) in _RESERVED_SECTIONS:
        raise UsageError(f"the key {name} needs another section, since {section} is reserved")
    if declared.type == "flag":
        key = machine_keys.flag(declared.help)
    elif declared.type == "choice":
        key = machine_keys.choice(tuple(allowed), declared.help)
    elif declared.type == "count":
        key = machine_keys.count(int(allowed[0]), int(allowed[1]), declared.help)
    elif float(allowed[0]) >= 0 and float(allowed[1]) < float("inf"):
        key = machine_keys.number(float(allowed[0]), float(allowed[1]), declared.help)
    else:
        raise UsageError(f"the key {name} needs a finite range that starts at 0 or more")
    try:
        key.convert(name, declared.default)
    except UsageError as error:
        raise UsageError(f"the default is not allowed: {error}") from None
    return key
