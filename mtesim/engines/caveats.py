"""A result's warnings: the reasons why its figures could mislead.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mtesim.engines import guest_record, illegal
from mtesim.engines.results import Result
from mtesim.spec import heaps, libc
from mtesim.spec.machine_keys import PROPOSALS
from mtesim.spec.programs import Program
from mtesim.spec.runs import Run

# With a tagged heap, an ordinary program has a checked access in every ten instructions or so.
_FEW_CHECKS_AN_INSTRUCTION = 0.01
_FEW_PAGES_TAGGED, _MANY_PAGES = 0.05, 1024
_MANY_UPDATES = 0.01
_MANY_TAG_STORES_AN_INSTRUCTION = 0.001


def added(result: Result, run: Run, program: Program | None) -> Result:
    """The result with the warnings that need no baseline, and with any SIGILL explained."""
    if (word := result.ending.word) is not None:
        result = replace(result, ending=replace(result.ending, reason=illegal.explained(word, run)))
    return replace(result, warnings=[*result.warnings, *_of_run(result, run, program)])


def _of_run(result: Result, run: Run, program: Program | None) -> Iterator[str]:
    if result.machine.get("uncalibrated"):
        yield (
            f"{result.machine['name']} is uncalibrated: most of its values are guesses, "
            "and none of its figures has been checked against silicon"
        )
    if proposed := [
        key for key in PROPOSALS if result.machine.get("proposal", {}).get(key.partition(".")[2])
    ]:
        yield f"{', '.join(proposed)}: a proposal, which no processor has (see docs/proposals.md)"
    if not run.heap and run.preloaded_heap():
        yield (
            "this glibc cannot tag its heap, so the program got mtesim's allocator "
            f"(--heap {run.preloaded_heap()}), as it does in every mode"
        )
    if result.sampling and not result.sampling.target_met:
        yield (
            f"the cycles are known to within {result.sampling.error_percent:.2f}%, not the "
            f"{result.sampling.target_percent:g}% that was wanted"
        )
    if result.refused_calls:
        yield (
            "the guest was refused system calls that it may have needed: "
            + ", ".join(result.refused_calls)
        )
    if result.counters["dropped_tag_stores"] and not (result.mte == "off" and run.tags_more):
        yield (
            "tag stores went to pages that are not mapped with PROT_MTE, so those tags were lost "
            "and nothing there was checked; for stack tagging, give --tag heap,stack"
        )
    if result.mte != "off" and result.regions and (shortfall := _shortfall(result)):
        yield f"MTE is on, but {shortfall}" + ("" if run.workload else f": {_why(run, program)}")


def _shortfall(result: Result) -> str | None:
    """How little of the run was tag-checked, if that is suspiciously little."""
    count = result.counters
    if count["sync_tag_faults"] or count["async_tag_faults"]:  # A tag fault proves that MTE is on.
        return None
    checked = count["checked_loads"] + count["checked_stores"]
    if result.workload:  # A workload verifies by itself that its memory is checked.
        used = checked or count["tag_loads"] or count["tag_stores"]
        return None if used else "no access was tag-checked in what was measured"
    if not checked:
        return "no access was tag-checked in what was measured"
    user = result.system and result.system.total(in_kernel=False)
    checked, instructions = (
        (user["checked"], user["instructions"]) if user else (checked, result.instructions)
    )
    if checked < _FEW_CHECKS_AN_INSTRUCTION * instructions:
        return f"under {_FEW_CHECKS_AN_INSTRUCTION:.0%} of the instructions were tag-checked"
    if _MANY_PAGES <= result.peak_pages > result.pages_tagged / _FEW_PAGES_TAGGED:
        return f"under {_FEW_PAGES_TAGGED:.0%} of the program's memory was tag-checked"
    return None


def _why(run: Run, program: Program | None) -> str:
    """The likeliest reason why little of a user's program was tag-checked."""
    if "glibc.mem.tagging=0" in run.env.get("GLIBC_TUNABLES", ""):
        return "the GLIBC_TUNABLES that you gave turns heap tagging off"
    if "heap" not in run.tag:
        return "--tag leaves out the heap, and only a -fsanitize=memtag build tags anything else"
    if run.heap and not heaps.uses_tags(run.heap):
        return f"the heap policy {run.heap} uses no tags"
    if (
        not program
        or run.preloaded_heap()
        or libc.tags_heap(program, program.find_sysroot(run.root()))
    ):
        return (
            "only memory from malloc is tagged, and this program may have its own allocator, "
            "or work on the stack or in globals"
        )
    if program.interpreter:
        return "its C library cannot tag its heap"
    return (
        "its C library cannot tag its heap (glibc 2.44 and later cannot); "
        f"link it with {heaps.OBJECT.name} and give --env MTESIM_HEAP={heaps.TAGGING_POLICY}"
    )


def against(result: Result, baseline: Result) -> Iterator[str]:
    """The signs that a run and its baseline did not do the same work."""
    if extra := [name for name in baseline.refused_calls if name not in result.refused_calls]:
        yield f"the baseline was refused system calls that it may have needed: {', '.join(extra)}"
    for path, state in result.inputs.items():
        seen = baseline.inputs.get(path)
        if seen and (seen != state or state == guest_record.CHANGED):
            yield f"the run and its baseline may have found different contents in {Path(path).name}"
    if len(result.regions) != len(baseline.regions):
        yield (
            f"the run measured {len(result.regions)} regions "
            f"and its baseline {len(baseline.regions)}"
        )
    # A workload prints its own timings, and checks its own result.
    compared = not result.workload and result.ending.cause == "exit"
    if compared and result.output_checksum != baseline.output_checksum:
        yield "the output of the run differs from its baseline's, so their work may differ too"
    added_work = result.counters["tag_stores"] - baseline.counters["tag_stores"]
    if result.is_cut and added_work > _MANY_TAG_STORES_AN_INSTRUCTION * result.instructions:
        yield (
            "--skip-insts and --max-insts count the instructions that set tags too, "
            "so the run and its baseline measured different parts of the program"
        )


def of_platform(baseline: Result) -> Iterator[str]:
    """A baseline with MTE off may still pay for a memory system that keeps tags."""
    count = baseline.counters
    accesses = count["data_dram_reads"] + count["data_dram_writes"]
    if count["rmw_dram_reads"] > _MANY_UPDATES * accesses:
        yield (
            "the baseline keeps platform MTE on, and pays for read-modify-writes itself; "
            "to leave them out, run --mte off --set tagstore.platform_mte=false"
        )
