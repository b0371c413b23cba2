"""One simulation, as the options of `mtesim run` and of `configs/mte_o3.py` describe it."""

import argparse
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mtesim.spec import (
    heaps,
    kernels,
    libc,
    machines,
    mixes,
    plugins,
    programs,
    run_limits,
    sysroots,
    tagging,
    workloads,
)
from mtesim.spec.machine_keys import TAG_STORES
from mtesim.spec.machines import Machine
from mtesim.spec.programs import Program
from mtesim.spec.run_options import ALL_CORES, sampling_of
from mtesim.spec.run_options import DEFAULT_MACHINE as DEFAULT_MACHINE
from mtesim.spec.run_options import DEFAULT_WORKLOAD as DEFAULT_WORKLOAD
from mtesim.spec.run_options import add_options as add_options
from mtesim.spec.run_options import add_plugin_option as add_plugin_option
from mtesim.util.arguments import Parser, one_of
from mtesim.util.errors import UsageError
from mtesim.util.paths import ROOT

USAGE = "[OPTIONS] [WORKLOAD [KEY=VALUE ...] | -- PROGRAM [ARG ...]]"
UNTIMED = "untimed"
"""A workload's label for its engine, where the times that it prints mean nothing."""

# glibc's settings. 5 leaves the mode to the CPU's preference, the only way to asymmetric mode.
_HEAP_TAGGING = {"off": 0, "sync": 3, "async": 1, "asymm": 5}
# Each layout moves the stack by an odd number of lines and a granule more, within a page.
_LAYOUT_VARIABLE, _STACK_STEP, _PAGE_BYTES = "MTESIM_LAYOUT", 25 * 64 + 16, 4096


@dataclass(frozen=True)
class Run:
    """Either `workload` with its KEY=VALUE words in `words`, or a program's command in `words`."""

    workload: str | None
    words: tuple[str, ...] = ()
    machine_file: str = DEFAULT_MACHINE
    overrides: dict[str, str] = field(default_factory=dict)
    mte: str = "sync"
    env: dict[str, str] = field(default_factory=dict)
    cpus: int = 0
    """0 stands for one CPU for each of the guest's threads."""
    skip_insts: int = 0
    max_insts: int | None = None
    seed: int = 1
    overhead: bool = False
    profile: bool = False
    debug_flags: str = ""
    sysroot: str | None = None
    compiler: str = workloads.COMPILERS[0]
    checkpoints: str | None = None
    """The folder in which gem5 keeps checkpoints."""
    debian: tuple[str, ...] = ()
    """The packages that make up the sysroot."""
    heap: str | None = None
    """The policy of our allocator, if that stands in for the program's."""
    layout: int = 0
    """Moves the guest's stack, heap and physical frames, as another day on a real machine would."""
    repeat: int = 1
    plugins: tuple[str, ...] = ()
    """The absolute paths of C++ files that add mechanisms."""
    sample_error: float | None = None
    """With --sample, the wanted half-width of the 95% interval, in percent of the cycles."""
    sample_checks: bool = False
    """Whether a sampled run checks tags between its windows too."""
    kernel: str | None = None
    """The Linux to boot: a version of Debian's, or an absolute path. None for syscall emulation."""
    kernel_args: str = ""
    tcma1: str = kernels.TCMA1_CHOICES[0]
    copies: tuple[str, ...] = ()
    """Files and folders that a booted guest gets, besides those in its command."""
    disk: str | None = None
    """The absolute path of an image that is to be a booted guest's root file system."""
    tag: tuple[str, ...] = tagging.DEFAULT
    """The kinds of memory that a program has tagged, unless `mte` is "off"."""
    processes: int = 1
    """How many copies of the program run at once."""
    mix: tuple["Run", ...] = ()
    """The programs that run beside this one. Only their `mixes.OWN_FIELDS` count."""

    def __post_init__(self) -> None:
        if not self.kernel and (self.is_server or self.module or self.disk):
            object.__setattr__(self, "kernel", kernels.DEFAULT)
        if not self.kernel and (self.kernel_args or self.copies or self.tcma1 != Run.tcma1):
            raise UsageError("--kernel-args, --tcma1 and --copy need --kernel")
        if self.disk and (self.is_server or self.root() or self.heap):
            raise UsageError(
                "--disk has the guest's programs and libraries, "
                "so it cannot go with --debian, --sysroot, --heap or a server workload"
            )
        if self.tag != tagging.DEFAULT and (self.workload or self.kernel):
            raise UsageError("--tag is for your own program, and cannot go with --kernel")
        if self.heap == heaps.SCUDO and self.kernel:
            raise UsageError("--heap scudo cannot go with --kernel")
        if self.heap and self.heap != heaps.SCUDO and "heap" not in self.tag:
            raise UsageError(f"--heap {self.heap} decides its own tags, so --tag must have heap")
        object.__setattr__(self, "cpus", self.cpus or self.threads())
        if self.is_rate:
            run_limits.check_rate_run(self)

    @property
    def is_rate(self) -> bool:
        """Whether this is a rate run, which has several processes."""
        return self.processes > 1 or bool(self.mix)

    @property
    def cores(self) -> int:
        return self.cpus * sum(each.processes for each in (self, *self.mix))

    @property
    def has_mte(self) -> bool:
        return any(each.mte != "off" for each in (self, *self.mix))

    def programs(self) -> list[tuple["Run", int]]:
        """Each program as a run of one process, with its number of copies."""
        if not self.is_rate:
            return [(self, 1)]
        return [
            (replace(self.running(each), processes=1, mix=()), each.processes)
            for each in (self, *self.mix)
        ]

    def running(self, other: "Run") -> "Run":
        """This run with the other's program in place of its own."""
        return replace(self, **{name: getattr(other, name) for name in mixes.OWN_FIELDS})

    @property
    def is_server(self) -> bool:
        """Whether the workload is one of those that need a kernel."""
        return bool(self.workload and workloads.load(self.workload).packages)

    @property
    def module(self) -> str | None:
        """The kernel module that the workload loads."""
        return self.workload and workloads.load(self.workload).module_for(self.parameters())

    @property
    def tags_more(self) -> bool:
        """Whether the program is taken to be built with -fsanitize=memtag."""
        return bool({"stack", "globals"} & set(self.tag))

    @property
    def stack_mode(self) -> str:
        """The mode in which the kernel starts a program whose stacks it tags, or else "off"."""
        return self.mte if "stack" in self.tag else "off"

    def threads(self) -> int:
        """The guest's number of threads, as far as can be told before the run."""
        if self.heap:
            return heaps.threads(self.heap, self.env)
        return int(self.parameters().get("threads", 1))

    def machine(self) -> Machine:
        """The machine with its overrides, if it can run in this mode."""
        machine = machines.load(self.machine_file, self.plugins).override(
            {"dram.scatter_seed": self.layout, **self.overrides} if self.layout else self.overrides
        )
        run_limits.check_against(self, machine)
        is_asymm = any(each.mte == "asymm" for each in (self, *self.mix))
        return machine.override({"mte.preferred_mode": "asymm"}) if is_asymm else machine

    def alone(self) -> "Run":
        """This run without --overhead, --repeat or --debug-flags, to make it once more."""
        return replace(self, overhead=False, debug_flags="", repeat=1)

    def repetitions(self) -> list["Run"]:
        """The runs that --repeat stands for, each alone. The first is this one."""
        return [
            replace(self.alone(), seed=self.seed + n, layout=self.layout + n)
            for n in range(self.repeat)
        ]

    def with_mode(self, mte: str) -> "Run":
        """Every program of a mix gets the mode."""
        return replace(self, mte=mte, mix=tuple(each.with_mode(mte) for each in self.mix))

    def with_keys(self, overrides: Mapping[str, str]) -> "Run":
        return replace(self, overrides={**self.overrides, **overrides})

    def without_timing(self) -> "Run":
        """The same instructions and faults, and none of MTE's costs."""
        return self.with_keys({"mte.timing": "false"})

    def parameters(self) -> dict[str, str]:
        """A workload's keys: those given, over the defaults for a simulation."""
        if self.workload is None:
            return {}
        workload = workloads.load(self.workload)
        defaults = {parameter.name: parameter.default for parameter in workload.parameters}
        return {**defaults, "ops": str(workload.simulated_ops), **workload.parse(self.words)}

    def command(self, engine: str) -> list[str]:
        """The guest's argv."""
        if self.workload is None:
            return list(self.words)
        # The workload copies its labels into CSV rows. Machines that share a checkpoint share argv.
        machine = re.sub(r"^\W+|[^\w.-]+", "_", Path(self.machine_file).stem)
        labels = {"engine": engine} if self.checkpoints else {"machine": machine, "engine": engine}
        if (
            self.sample_error and not self.kernel
        ):  # The guest's own clock does not follow the timing model.
            labels = {"engine": UNTIMED}
        keys = {**self.parameters(), "mte": self.mte, "seed": str(self.seed), **labels}
        # A whole path would move the stack, and so the timing, with where mtesim is installed.
        name = "/".join(self.executable().parts[-2:])
        name += "-client" if self.is_server else ""  # The server's process has the plain name.
        return [name, *(f"{key}={value}" for key, value in keys.items())]

    def root(self) -> str | None:
        """The sysroot that was asked for. With --debian, `debian.fetch_for` fills that folder."""
        return str(sysroots.folder_of(self.debian)) if self.debian else self.sysroot

    def on_host(self, path: str) -> Path:
        """The file that the guest finds at `path`."""
        root = self.root()
        inside = root and path.startswith("/") and os.path.exists(root + path)  # noqa: PTH110
        return Path(f"{root}{path}" if inside else path)

    def executable(self) -> Path:
        if self.workload:
            return workloads.load(self.workload).binary_by(self.compiler)
        return self.on_host(self.words[0])

    def built_executable(self) -> Path:
        if self.workload and not self.executable().exists():
            needs = workloads.load(self.workload).debian
            raise UsageError(
                f"the workload {self.workload} is not built: run scons in {ROOT}"
                + (f", which needs Debian's arm64 {needs} for it" if needs else "")
            )
        return self.executable()

    def check_heap(self, program: Program) -> None:
        if not program.interpreter and ("globals" in self.tag or self.heap == heaps.SCUDO):
            option = "--tag globals" if "globals" in self.tag else "--heap scudo"
            raise UsageError(
                f"{option} needs a dynamic program; link {program.path} without -static"
            )
        if self.heap and not program.interpreter:
            raise UsageError(
                f"--heap needs a dynamic program; link {program.path} with {heaps.OBJECT} instead"
            )

    def preloaded_heap(self) -> str | None:
        """The policy that was asked for, or else one that stands in for glibc's missing tagging.

        The stand-in is used in every mode, so that a run and its baseline have the same allocator.
        """
        has_own = "LD_PRELOAD" in self.env or "heap" not in self.tag
        if self.heap or self.workload or self.disk or has_own:
            return self.heap
        try:
            program = programs.inspect(self.executable(), allow_dynamic=True)
            sysroot = program.find_sysroot(self.root())
        except UsageError:  # The engine says why it cannot be run.
            return None
        lacking = libc.is_dynamic_glibc(program) and not libc.tags_heap(program, sysroot)
        return heaps.TAGGING_POLICY if lacking else None

    def environment(self) -> list[str]:
        """The guest's whole environment. The user's own setting of heap tagging stands."""
        heap = self.preloaded_heap()
        env = heaps.environment(heap, self.env) if heap else dict(self.env)
        if "globals" in self.tag or heap == heaps.SCUDO:
            env = tagging.with_loader(env, self.mte, self.tag)
        if self.layout:
            env[_LAYOUT_VARIABLE] = "x" * (self.layout * _STACK_STEP % _PAGE_BYTES)
        tunables = env.get("GLIBC_TUNABLES", "")
        if (self.workload is None or self.is_server) and "glibc.mem.tagging=" not in tunables:
            setting = f"glibc.mem.tagging={_HEAP_TAGGING[self.mte] if 'heap' in self.tag else 0}"
            env["GLIBC_TUNABLES"] = f"{tunables}:{setting}" if tunables else setting
        return [f"{name}={value}" for name, value in env.items()]

    def mix_texts(self) -> list[str]:
        return [mixes.text_of(each.arguments(), copies) for each, copies in self.programs()[1:]]

    def arguments(self) -> list[str]:
        """Options that `parse` reads back as this run."""
        options = {
            "machine": self.machine_file,
            "mte": self.mte,
            "cpus": self.cpus,
            "copies": self.processes if self.processes > 1 else None,
            "skip-insts": self.skip_insts,
            "max-insts": self.max_insts,
            "seed": self.seed,
            "layout": self.layout or None,
            "repeat": self.repeat if self.repeat > 1 else None,
            "debug-flags": self.debug_flags or None,
            "sysroot": self.sysroot,
            "debian": ",".join(self.debian) or None,
            "heap": self.heap,
            "tag": None if self.tag == tagging.DEFAULT else ",".join(self.tag),
            "checkpoints": self.checkpoints,
            "sample-error": self.sample_error and f"{self.sample_error:g}",
            "compiler": self.compiler if self.workload else None,
            "kernel": self.kernel,
            "kernel-args": self.kernel_args or None,
            "disk": self.disk,
            "tcma1": None if self.tcma1 == Run.tcma1 else self.tcma1,
        }
        return [
            *(f"--{name}={value}" for name, value in options.items() if value is not None),
            *(f"--mix={text}" for text in self.mix_texts()),
            *(f"--plugin={path}" for path in self.plugins),
            *(f"--copy={path}" for path in self.copies),
            *(f"--set={key}={value}" for key, value in self.overrides.items()),
            *(f"--env={name}={value}" for name, value in self.env.items()),
            *(["--overhead"] if self.overhead else []),
            *(["--profile"] if self.profile else []),
            *(["--sample-checks"] if self.sample_checks else []),
            self.workload or "--",
            *self.words,
        ]


def parse(
    parser: Parser, argv: Sequence[str], *, check: bool = True
) -> tuple[Run, argparse.Namespace]:
    """Read a command line, with a parser that `add_options` has been given.

    Without `check`, the machine need not be one that can make the run. The check is also left to
    the caller if a plug-in has yet to be built, since its keys are not known before that.
    """
    run, args = _parse_program(parser, argv)
    if args.mix or args.copies != 1:
        run = _as_rate_run(run, args, has_program=bool(args.words) or not run.workload)
    if check and all(map(plugins.is_current, plugins.with_bundled(args.plugin))):
        run.machine()
    return run, args


def _parse_program(parser: Parser, argv: Sequence[str]) -> tuple[Run, argparse.Namespace]:
    """The run as it would be without --copies and --mix."""
    split = list(argv).index("--") if "--" in argv else len(argv)
    args, command = parser.parse([*mixes.joined(argv[:split])]), tuple(argv[split + 1 :])
    if split < len(argv) and (args.words or not command):
        raise UsageError("give a workload, or -- and then a program, but not both or neither")

    if args.tagstore is not None and not plugins.with_bundled(args.plugin):
        one_of("tag store", TAG_STORES)(args.tagstore)
    overrides = {key.strip(): value.strip() for key, value in args.set}
    shorthands = {
        "tagstore.kind": args.tagstore,
        "store_check.in_flight": "0" if args.speculative_stores else None,
    }
    for key, value in shorthands.items():
        if value is not None and overrides.setdefault(key, value) != value:
            raise UsageError(f"--set {key}={overrides[key]} contradicts another option")

    workload, words = (None, command) if command else _workload(args.words)
    if command and args.compiler:
        raise UsageError("--compiler chooses a build of a workload, not of your own program")
    if args.heap and not command:
        raise UsageError("--heap is for your own program; a workload has the key scheme")
    if args.debian and args.sysroot:
        raise UsageError("--debian makes a sysroot, so --sysroot cannot be given too")
    if args.checkpoints == "":
        raise UsageError("--checkpoints needs the name of a folder")
    run = Run(
        workload=workload,
        words=words,
        machine_file=args.machine,
        overrides=overrides,
        mte=args.mte,
        env=dict(args.env),
        cpus=args.cpus or 0,
        skip_insts=args.skip_insts,
        max_insts=args.max_insts,
        seed=args.seed,
        overhead=args.overhead,
        profile=args.profile,
        debug_flags=args.debug_flags,
        sysroot=args.sysroot,
        debian=args.debian,
        heap=args.heap,
        layout=args.layout,
        repeat=args.repeat,
        plugins=plugins.resolved(args.plugin),
        checkpoints=args.checkpoints,
        compiler=args.compiler or workloads.COMPILERS[0],
        kernel=args.kernel,
        kernel_args=args.kernel_args,
        tcma1=args.tcma1,
        copies=tuple(args.copy),
        disk=args.disk,
        tag=args.tag,
        **sampling_of(args),
    )
    return run, args


def _as_rate_run(run: Run, args: argparse.Namespace, *, has_program: bool) -> Run:
    """Apply --copies and --mix. A program of the mix inherits only --mte and --copies."""
    parser = Parser(prog="mtesim")
    add_options(parser)
    parser.set_defaults(mte=args.mte, copies=args.copies)
    listed = [(run, args.copies)] if has_program or not args.mix else []
    for words in mixes.command_lines(args.mix):
        other, given = _parse_program(parser, words)
        if not given.words and other.workload:
            raise UsageError(f"--mix {' '.join(words)!r} names no workload or program")
        listed.append((other, given.copies))

    counts = [copies for _, copies in listed]
    if sharers := counts.count(ALL_CORES):
        cores = run.with_mode("off").machine().count("core.count")
        if (share := (cores - sum(counts)) // sharers) < 1:
            raise UsageError(f"--copies all finds too few of the machine's {cores} cores left")
        counts = [copies or share for copies in counts]
    first, *others = (
        replace(each, processes=copies) for (each, _), copies in zip(listed, counts, strict=True)
    )
    return replace(run.running(first), cpus=max(run.cpus, first.cpus), mix=tuple(others))


def _workload(words: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    if not words:
        return DEFAULT_WORKLOAD, ()
    if words[0] not in workloads.names() and Path(words[0]).is_file():
        raise UsageError(f"{words[0]} is not a workload; to run a program, put -- before it")
    return words[0], tuple(words[1:])
