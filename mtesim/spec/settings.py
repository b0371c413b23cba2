"""A run as one table of names and values, as a study file and the Python API give it.

A name is an option of `mtesim run`, a machine's key, `env.NAME`, or a key of the workload.
"""

import shlex
from collections.abc import Mapping
from pathlib import Path

from mtesim.spec import kernels, runs, workloads
from mtesim.spec.machine_keys import KEYS, as_text
from mtesim.spec.runs import Run
from mtesim.util.arguments import Parser
from mtesim.util.errors import UsageError, unknown

Settings = Mapping[str, object]

_OPTIONS = (
    "machine",
    "mte",
    "tagstore",
    "compiler",
    "cpus",
    "copies",
    "seed",
    "layout",
    "repeat",
    "skip-insts",
    "max-insts",
    "sysroot",
    "debian",
    "heap",
    "tag",
    "sample-error",
    "kernel",
    "kernel-args",
    "tcma1",
    "disk",
)
_FLAGS = ("speculative-stores", "sample", "sample-checks")
_OTHERS = ("workload", "program", "stdin", "plugin", "copy", "mix", *_FLAGS)


def canonical(name: str) -> str:
    """An option may be spelt with underscores."""
    dashed = name.replace("_", "-")
    return dashed if dashed in (*_OPTIONS, *_OTHERS) else name


def merged(*tables: Settings) -> dict[str, object]:
    """Later ones win, and a workload or a program replaces either."""
    whole: dict[str, object] = {}
    for table in tables:
        if table.keys() & {"workload", "program"}:
            whole = {k: v for k, v in whole.items() if k not in ("workload", "program")}
        whole |= {canonical(name): value for name, value in table.items()}
    return whole


def run_of(settings: Settings) -> Run:
    """Check them as the command line would be. `stdin` is no part of a run, and is passed over."""
    options, keys = [], {}
    for name, value in merged(settings).items():
        text = as_text(value)
        if name == "kernel" and isinstance(value, float):
            raise UsageError(f'put the kernel in quotes, as "{value}": 6.1 and 6.10 are one number')
        if _is_workloads_own(settings, name, text):
            keys[name] = text
        elif name in _OPTIONS:
            options.append(f"--{name}={text}")
        elif name == "plugin":
            options += [f"--plugin={path}" for path in plugins_of(settings)]
        elif name in ("copy", "mix"):
            options += [f"--{name}={text}" for text in paths_of(settings, name)]
        elif name in _FLAGS:
            if text not in ("true", "false"):
                raise unknown(f"{name} value", text, ("true", "false"))
            options += [f"--{name}"] if text == "true" else []
        elif name.startswith("env."):
            options.append(f"--env={name.removeprefix('env.')}={text}")
        elif "." in name:
            options.append(f"--set={name}={text}")
        elif name not in _OTHERS:
            keys[name] = text
    parser = Parser(prog="mtesim")
    runs.add_options(parser)
    return runs.parse(parser, [*options, *_guest(settings, keys)])[0]


def _is_workloads_own(settings: Settings, key: str, value: str) -> bool:
    """Some workloads have a parameter with an option's name."""
    if key != "tag" and (key != "kernel" or "/" in value or kernels.version_in(value)):
        return False
    name = next(iter(str(settings.get("workload", "")).split()), "")
    return name in workloads.names() and any(
        parameter.name == key for parameter in workloads.load(name).parameters
    )


def plugins_of(settings: Settings) -> list[str]:
    return paths_of(settings, "plugin")


def paths_of(settings: Settings, name: str) -> list[str]:
    """A setting that is one text, such as a path, or a list of them."""
    given = settings.get(name, [])
    return [str(path) for path in (given if isinstance(given, list | tuple) else [given])]


def stdin_of(settings: Settings) -> Path | None:
    path = Path(str(settings["stdin"])) if "stdin" in settings else None
    if path and not path.is_file():
        raise UsageError(f"the input {path} is not a file")
    return path


def of_run(run: Run) -> dict[str, object]:
    """The inverse of `run_of`, but that `cpus` is left to follow `threads` where it did."""
    settings: dict[str, object] = {"machine": run.machine_file, "mte": run.mte, "seed": run.seed}
    if run.workload:
        settings |= {"workload": run.workload, **workloads.load(run.workload).parse(run.words)}
        if run.kernel and "kernel" in settings:
            settings["workload"] = f"{run.workload} kernel={settings['kernel']}"
    else:
        settings["program"] = list(run.words)
    unusual = {
        "compiler": run.compiler != workloads.COMPILERS[0] and run.compiler,
        "cpus": run.cpus != run.threads() and run.cpus,
        "skip-insts": run.skip_insts,
        "max-insts": run.max_insts,
        "sysroot": run.sysroot,
        "debian": run.debian,
        "heap": run.heap,
        "tag": run.tag != Run.tag and ",".join(run.tag),
        "layout": run.layout,
        "plugin": list(run.plugins),
        "repeat": run.repeat > 1 and run.repeat,
        "sample-error": run.sample_error,
        "sample-checks": run.sample_checks,
        "kernel": run.kernel,
        "kernel-args": run.kernel_args,
        "tcma1": run.tcma1 != Run.tcma1 and run.tcma1,
        "disk": run.disk,
        "copy": list(run.copies),
        "copies": run.processes > 1 and run.processes,
        "mix": run.mix_texts(),
    }
    settings |= {name: value for name, value in unusual.items() if value}
    return settings | run.overrides | {f"env.{name}": value for name, value in run.env.items()}


def command_of(program: object) -> list[str]:
    """A list of words, or text to split into them. No shell ever sees it."""
    try:
        words = program if isinstance(program, list | tuple) else shlex.split(str(program))
    except ValueError as error:
        raise UsageError(f"program = {program!r}: {error}") from None
    if not words:
        raise UsageError("program is empty")
    return [as_text(word) for word in words]


def _guest(settings: Settings, keys: Mapping[str, str]) -> list[str]:
    known = [*_OPTIONS, *_OTHERS, *KEYS]
    if "program" in settings:
        if "workload" in settings:
            raise UsageError("give a workload or a program, but not both")
        words = ["--", *command_of(settings["program"])]
    else:
        name, *given = as_text(settings.get("workload", runs.DEFAULT_WORKLOAD)).split() or [""]
        workload = workloads.load(name)
        known += ["ops", "reps", *(parameter.name for parameter in workload.parameters)]
        words = [name, *given, *(f"{key}={text}" for key, text in keys.items())]
    for key in keys:
        if key not in known:
            raise unknown("setting", key, known)
    return words
