"""Compiling what runs only in a booted guest: its init, and the server workloads."""

from pathlib import Path
from typing import Any

import guest_build

from mtesim.spec import kernels, workloads

_SERVERS = Path("workloads/servers")


def programs(host: Any) -> list[Any]:
    env = guest_build.for_guest(host)

    def objects(folder: Path, *flags: str) -> list[Any]:
        return [guest_build.compiled(env, path, *flags) for path in sorted(folder.glob("*.c"))]

    made: list[Any] = []
    for program, folder in ((kernels.INIT, "system"), (kernels.WARM_TICKS, "system/launcher")):
        own = objects(Path("workloads", folder), "-O2")
        made += env.Program(str(program), own, LINKFLAGS=["-static", "-s"])
    for source in sorted(_SERVERS.glob("libraries/*.c")):
        made += env.Program(
            str(kernels.LIBRARIES / f"lib{source.stem}.so"),
            guest_build.compiled(env, source, "-O2", "-fPIC"),
            LINKFLAGS=["-shared"],
        )
    # They are dynamic, so that they share the C library of the servers that they drive.
    harness = objects(_SERVERS / "harness", "-O2")
    runtime = env.File(f"{env['OBJECTS']}/libruntime.a")
    for workload in map(workloads.load, workloads.server_names()):
        main = guest_build.compiled(env, workload.source, f"-O{workload.optimisation}")
        made += env.Program(
            str(workload.binary), [main, *harness], LIBS=[runtime, "pthread"], LINKFLAGS=[]
        )
    return list(made)
