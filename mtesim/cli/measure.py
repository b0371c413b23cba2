"""`mtesim measure`"""

import argparse
import hashlib
import math
import os
import re
import shlex
import signal
import socket
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mtesim.measure import answers, links, plan, predictions, record, rivals, survey
from mtesim.measure.device import PROBE, Device
from mtesim.measure.session import Session
from mtesim.measure.timing import Timer
from mtesim.setup import building, packages
from mtesim.spec import workloads
from mtesim.spec.machine_keys import MODES
from mtesim.util.arguments import Parser, assignment, one_of, whole_number
from mtesim.util.errors import SimulatorError, UsageError, say

_SUITES = ("headline", "full", rivals.SUITE)
_MAX_CPUS = 1024
_MAX_SECONDS = 86400


def main(argv: Sequence[str]) -> int:
    args = _parser().parse(argv)
    experiments = _experiments(args)
    predicted = predictions.read() if args.suite == rivals.SUITE else None
    with _signals_as_interrupts(), closing(_link(args)) as link, record.opened(args.output) as file:
        device = Device(link, args.runner, args.timeout)
        try:
            shell = survey.ask_shell(device)
        except links.LinkError as error:
            raise UsageError(f"cannot reach {link.name}: {error}") from None
        _build({PROBE, *(experiment.binary for experiment in experiments)})
        earlier = len(file.rows)
        try:
            with device.scratch(_folder_name(args.output), args.device_dir):
                found = survey.take(device, shell)
                timer = Timer(device, found.choose_cpus(args.cpus), args.repeats, args.seconds)
                session = Session(timer, found, file, args.machine)
                session.run(experiments)
        except links.LinkError as error:
            raise SimulatorError(
                f"the link to {link.name} failed: {error}; the same command will carry on"
            ) from None
        finally:
            if added := len(file.rows) - earlier:
                say(f"mtesim: added {added} rows to {args.output}")
        if predicted:
            core = session.core_machine
            answers.show(predicted, file, args.machine or core, core, args.workload)
    return 0


def _parser() -> Parser:
    parser = Parser(
        prog="mtesim measure",
        usage="%(prog)s (--adb SERIAL | --ssh HOST | --local) [OPTIONS] [WORKLOAD] [KEY=VALUE...]",
        description="Run a suite, or one experiment, on a device with MTE. See docs/measuring.md.",
    )
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)

    add = parser.add_argument_group("the device").add_argument
    add("--adb", metavar="SERIAL", help="as `adb devices` lists it")
    add("--ssh", metavar="HOST", help="as ssh takes it, such as user@host")
    add("--local", action="store_true", help="this machine")
    add(
        "--ssh-option",
        action="append",
        default=[],
        type=assignment,
        metavar="NAME=VALUE",
        help="for ssh's -o, such as Port=8022 or IdentityFile=KEY",
    )
    add("--ssh-config", type=Path, metavar="FILE", help="for ssh's -F")
    add("--cpus", type=_cpus, default=[], metavar="LIST", help="such as 4-7; default: the fastest")
    add("--runner", type=_words, default=[], metavar="COMMAND", help="goes before each program")
    add("--device-dir", metavar="DIR", help="where the programs are copied; default: its $TMPDIR")
    add("--timeout", type=_seconds, default=300, metavar="S", help="for one run; default: 300")

    add = parser.add_argument_group("the measurements").add_argument
    add(
        "--suite",
        type=one_of("suite", _SUITES),
        metavar="|".join(_SUITES),
        help="default: headline",
    )
    add("--workload", action="append", default=[], metavar="NAME", help="only these of the suite")
    add(
        "--mte", action="extend", default=[], type=_modes, metavar="LIST", help="such as sync,async"
    )
    add("--compiler", type=one_of("compiler", workloads.COMPILERS), metavar="gcc|clang")
    add("--repeats", type=whole_number(1, 1000), default=5, metavar="N", help="default: 5")
    add("--seconds", type=_seconds, default=0.2, metavar="S", help="of a region; default: 0.2")
    add("--machine", type=_label, metavar="LABEL", help="default: from the core's type")
    add(
        "--output",
        type=Path,
        default=Path("out/hardware.csv"),
        metavar="FILE",
        help="is added to, and never overwritten; default: %(default)s",
    )
    return parser


def _experiments(args: argparse.Namespace) -> list[plan.Experiment]:
    if args.seconds >= args.timeout:
        raise UsageError(f"--seconds {args.seconds:g} needs a longer --timeout")
    if all(word.startswith("ops=") for word in args.words):
        name = args.suite or _SUITES[0]
        return plan.suite(name, args.workload, args.words, args.compiler, args.mte)
    name, *words = args.words
    if "=" in name:
        raise UsageError("name a workload before its KEY=VALUE words; a suite takes only ops=")
    if args.suite or args.workload:
        raise UsageError(f"{name} is one experiment, so it takes no --suite or --workload")
    if name in workloads.server_names():
        raise UsageError(f"{name} runs only in a simulated guest, and cannot be measured")
    return [plan.one(workloads.load(name), words, args.compiler, args.mte)]


def _link(args: argparse.Namespace) -> links.Link:
    if (args.adb is not None) + (args.ssh is not None) + args.local != 1:
        raise UsageError("give one of --adb SERIAL, --ssh HOST and --local")
    if args.ssh is not None:
        return links.Ssh(args.ssh, ["=".join(pair) for pair in args.ssh_option], args.ssh_config)
    if args.ssh_option or args.ssh_config:
        raise UsageError("--ssh-option and --ssh-config need --ssh")
    return links.Local() if args.local else links.Adb(args.adb)


def _build(binaries: set[Path]) -> None:
    packages.install(["build"])
    if building.scons(sorted(map(str, binaries))) != 0:
        raise UsageError("the build failed; `mtesim doctor` says what is installed")


def _folder_name(output: Path) -> str:
    """The scratch folder's name is stable, so a rerun finds what a dropped link left behind."""
    where = os.fsencode(f"{socket.gethostname()}:{output.resolve()}")
    return f"mtesim-{hashlib.sha256(where).hexdigest()[:12]}"


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Treat `kill` and a closed terminal as Ctrl-C, so that the device is cleaned up."""
    caught = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _cpus(text: str) -> list[int]:
    cpus: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,4})(?:-([0-9]{1,4}))?\s*", part)
        if not match or not int(match[1]) <= int(match[2] or match[1]) < _MAX_CPUS:
            raise argparse.ArgumentTypeError(f"expected CPUs such as 8, 4,5 or 4-7, not {text!r}")
        cpus += range(int(match[1]), int(match[2] or match[1]) + 1)
    return list(dict.fromkeys(cpus))


def _modes(text: str) -> list[str]:
    return [one_of("mode", MODES)(mode.strip()) for mode in text.split(",")]


def _seconds(text: str) -> float:
    value = math.nan
    with suppress(ValueError):
        value = float(text)
    if not 0 < value <= _MAX_SECONDS:
        raise argparse.ArgumentTypeError(f"expected seconds, above 0 and up to a day, not {text!r}")
    return value


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from None


def _label(text: str) -> str:
    if not record.is_plain(text):
        raise argparse.ArgumentTypeError(
            f"expected one line that begins with a letter or a digit, not {text!r}"
        )
    return text.strip().lower()
