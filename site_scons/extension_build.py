"""Compiling gem5-ext/ against a gem5 that the user has built. Nothing in that tree is written."""

import ast
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import units
from SCons.Action import Action

from mtesim.setup import extension
from mtesim.setup.gem5_install import Gem5, binding_macros, fingerprint, release_of
from mtesim.util.paths import EXTENSION, ROOT

OUT = extension.LIBRARY.parent
_DECLARATIONS = EXTENSION / "MteObjects.py"
MODULE = EXTENSION / "compat" / "module.cc"
# The folders that are compiled together.
_PARTS = {
    "isa": ("isa",),
    "se": ("se",),
    "fs": ("fs",),
    "cpu": ("cpu", "compat"),
    "mem": ("mem", "warming"),
}


def parts() -> dict[str, list[Path]]:
    """The sources of each translation unit, except the Python module's."""
    return {
        name: [p for f in folders for p in sorted((EXTENSION / f).rglob("*.cc")) if p != MODULE]
        for name, folders in _PARTS.items()
    }


def _object_names() -> list[str]:
    """The classes that have a C++ object of their own."""
    return [
        node.name
        for node in ast.parse(_DECLARATIONS.read_text()).body
        if isinstance(node, ast.ClassDef) and "cxx_class" in ast.unparse(node)
    ]


def compiler_flags(gem5: Gem5) -> list[str]:
    """What a file needs in order to agree with gem5.opt and with the Python that it embeds."""
    probe = ROOT / "site_scons" / "python_headers.py"
    python = subprocess.check_output([gem5.build / "gem5py", probe], text=True).strip()
    folders = [gem5.root / name for name in ("src", "include", "ext", "ext/pybind11/include")]
    flags = ["-DTRACING_ON=1", "-DMAGIC_ENUM_RANGE_MAX=0x100", "-fno-strict-aliasing"]
    major, minor = release_of(gem5.version)
    flags.append(f"-DGEM5_RELEASE={major}{minor}")
    return flags + [f"-isystem{folder}" for folder in (*folders, gem5.build, OUT, python)]


def _generate(env: Any, gem5: Gem5, name: str) -> tuple[Any, Any]:
    """Run gem5's own generators on one of our declarations, for its header and its bindings."""
    tools = gem5.root / "build_tools"
    variables = {**os.environ, "PYTHONPATH": f"{tools}:{EXTENSION}", "PYTHONDONTWRITEBYTECODE": "1"}

    def generator(suffix: str, target: Path, *extra: str) -> Any:
        script = tools / f"sim_object_param_struct_{suffix}.py"
        command = [f"{gem5.build}/gem5py_m5", str(script), _DECLARATIONS.stem, str(target), *extra]
        action = Action(
            lambda target, source, env: subprocess.call(command, env=variables), "generate $TARGET"
        )
        return env.Command(str(target), str(_DECLARATIONS), action)

    return (
        generator("hh", OUT / "params" / f"{name}.hh"),
        generator("cc", OUT / "bindings" / f"param_{name}.cc", "True"),
    )


def _link_gem5(env: Any, gem5: Gem5) -> Any:
    def link(target: Sequence[Any], source: Any, env: Any) -> None:
        Path(str(target[0])).unlink(missing_ok=True)
        Path(str(target[0])).symlink_to(gem5.binary)

    action = Action(link, "link $TARGET")
    return env.Command("#build/ARM/gem5.opt", env.Value(str(gem5.binary)), action)


def build(env: Any, gem5: Gem5, model: Sequence[Any]) -> list[Any]:
    """The library, the record of the gem5 that it fits, and the link to that gem5."""
    env = env.Clone()
    # GCC misreads how gem5 frees its reference-counted objects.
    env.Append(CXXFLAGS=compiler_flags(gem5), CCFLAGS=["-Wno-free-nonheap-object"])
    env.Append(CPPDEFINES={n: f'\\"{text}\\"' for n, text in binding_macros(gem5.binary).items()})
    env.Prepend(CPPPATH=["#gem5-ext"])
    built_for = fingerprint(gem5.binary)
    headers, bindings = zip(*(_generate(env, gem5, n) for n in _object_names()), strict=True)

    objects = [
        env.SharedObject(units.unit(env, f"gem5-{n}", files)) for n, files in parts().items()
    ]
    python_side = [MODULE, *(Path(binding[0].abspath) for binding in bindings)]
    module = units.unit(env, "module", python_side, renamed=("module_init", "embed_obj"))
    objects.append(env.Depends(env.SharedObject(module, CCFLAGS=["-O0", "-w"]), list(bindings)))
    env.Depends(objects, [env.Value(built_for), *headers])

    library = env.SharedLibrary(str(extension.LIBRARY), [*objects, *model], SHLIBPREFIX="")
    stamp = env.Textfile(str(extension.STAMP), [built_for], TEXTFILESUFFIX="", LINESEPARATOR="")
    env.Requires(stamp, library)
    return [library, stamp, _link_gem5(env, gem5)]
