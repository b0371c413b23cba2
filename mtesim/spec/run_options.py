"""The command-line options that describe a run. `runs.parse` turns them into a `Run`."""

import argparse
from typing import Any

from mtesim.spec import heaps, kernels, sysroots, tagging, workloads
from mtesim.spec.machine_keys import MODES, MOST_CORES, TAG_STORES
from mtesim.util.arguments import Parser, assignment, large_number, one_of, percentage, whole_number

DEFAULT_MACHINE = "pixel8-x3"
DEFAULT_WORKLOAD = "tag-traffic"
DEFAULT_SAMPLE_ERROR = 2.0
ALL_CORES = 0
"""What `--copies all` is parsed as."""


def add_plugin_option(parser: Parser) -> None:
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE.cc",
        help="build and load a mechanism of your own; may be repeated",
    )


def add_sampling_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--sample", action="store_true", help="time many short windows, and estimate the totals")
    add(
        "--sample-error",
        type=percentage,
        metavar="PERCENT",
        help=f"sample, aiming at this 95%% interval (default: {DEFAULT_SAMPLE_ERROR:g})",
    )
    add("--sample-checks", action="store_true", help="sample, and check tags between windows too")


def sampling_of(args: argparse.Namespace) -> dict[str, Any]:
    """The fields of a `Run` that those options set. Each of the options implies --sample."""
    implied = DEFAULT_SAMPLE_ERROR if args.sample or args.sample_checks else None
    return {"sample_error": args.sample_error or implied, "sample_checks": args.sample_checks}


def _add_kernel_options(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--kernel",
        type=kernels.checked,
        metavar="VERSION|FILE",
        help=f"boot Linux, and time it too: Debian's, such as {kernels.DEFAULT}, or an Image file",
    )
    add("--kernel-args", default="", metavar="TEXT", help="add to the kernel's command line")
    add(
        "--tcma1",
        default=kernels.TCMA1_CHOICES[0],
        type=one_of("state of TCMA1", kernels.TCMA1_CHOICES),
        metavar="|".join(kernels.TCMA1_CHOICES),
        help="override TCR_EL1.TCMA1, which spares the kernel's own accesses their checks",
    )
    add(
        "--disk",
        type=kernels.checked_disk,
        metavar="IMAGE",
        help="a booted guest's root file system, as a raw image that is never written (gem5)",
    )
    add(
        "--copy",
        action="append",
        default=[],
        metavar="PATH",
        help="give a booted guest this file or folder; may be repeated",
    )


def _add_rate_options(parser: Parser) -> None:
    parser.add_argument(
        "--copies",
        default=1,
        type=lambda text: ALL_CORES if text.lower() == "all" else whole_number(1, MOST_CORES)(text),
        metavar="N|all",
        help="run N processes of the program at once, each on a core of its own",
    )
    parser.add_argument(
        "--mix",
        action="append",
        default=[],
        metavar="'WORKLOAD ...'",
        help="run this beside it, as in --mix 'gemm --mte off --copies 4'; may be repeated",
    )


def add_options(parser: Parser) -> None:
    """The options that every engine takes."""
    add = parser.add_argument
    add("words", nargs="*", help=f"a workload and its keys (default: {DEFAULT_WORKLOAD})")
    add("--machine", default=DEFAULT_MACHINE, metavar="NAME|FILE.toml", help="default: %(default)s")
    add(
        "--mte",
        default="sync",
        type=one_of("mode", ("off", *MODES)),
        metavar="off|sync|async|asymm",
        help="a workload's mode, or a program's heap tagging (default: %(default)s)",
    )
    add(
        "--tagstore",
        metavar="|".join(TAG_STORES),
        help="or a plug-in's (default: the machine's)",
    )
    add_plugin_option(parser)
    add(
        "--speculative-stores",
        action="store_true",
        help="checked stores no longer wait for one another",
    )
    add(
        "--set",
        action="append",
        default=[],
        type=assignment,
        metavar="KEY=VALUE",
        help="any key of the machine file; `mtesim list keys` shows them",
    )
    add("--overhead", action="store_true", help="also run the baseline, and print the slowdown")
    add("--profile", action="store_true", help="record the cycles spent at each instruction")
    add(
        "--cpus",
        type=whole_number(1, MOST_CORES),
        metavar="N",
        help="more threads than this take turns (default: 1, or a workload's threads)",
    )
    add(
        "--compiler",
        type=one_of("compiler", workloads.COMPILERS),
        metavar="|".join(workloads.COMPILERS),
        help=f"which build of the workload to run (default: {workloads.COMPILERS[0]})",
    )
    add(
        "--env",
        action="append",
        default=[],
        type=assignment,
        metavar="NAME=VALUE",
        help="add to the guest's environment",
    )
    add("--sysroot", metavar="DIR", help="where a dynamic program's libraries are")
    add(
        "--debian",
        default=(),
        type=sysroots.names_in,
        metavar="PACKAGE,...",
        help="make the sysroot from these arm64 packages, such as one that has the program",
    )
    add(
        "--heap",
        type=one_of("heap policy", heaps.choices()),
        metavar="POLICY",
        help=f"preload another allocator in a dynamic program: {', '.join(heaps.choices())}",
    )
    add(
        "--tag",
        default=tagging.DEFAULT,
        type=tagging.kinds_in,
        metavar=",".join(tagging.KINDS),
        help="the memory to tag for your own program, as its -fsanitize=memtag build expects",
    )
    add(
        "--skip-insts",
        default=0,
        type=large_number(0),
        metavar="N",
        help="measure nothing in the first N instructions",
    )
    add("--max-insts", type=large_number(1), metavar="N", help="bound each region, as in 5G")
    _add_rate_options(parser)
    _add_kernel_options(parser)
    add_sampling_options(parser)
    add("--checkpoints", metavar="DIR", help="fast-forward once, and keep the state here (gem5)")
    add("--seed", default=1, type=whole_number(0), metavar="N", help="for tags and workloads")
    add(
        "--layout",
        default=0,
        type=whole_number(0, 100_000),
        metavar="N",
        help="another placement of the stack, the heap and physical frames",
    )
    add(
        "--repeat",
        default=1,
        type=whole_number(1, 1000),
        metavar="N",
        help="run with N seeds and layouts, and give the spread",
    )
    add("--debug-flags", default="", metavar="FLAG,...", help="gem5's, or ours such as Mte")
