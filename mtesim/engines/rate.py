"""The result of a rate run, from those of its programs, in the same way for either engine.

gem5's embedded Python imports this module, so it uses the standard library only.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mtesim.engines.results import RateProgram, Result
from mtesim.spec.runs import Run

_LEAST_OVERLAP = 0.5


def name_of(run: Run) -> str:
    return run.workload or Path(run.words[0]).name


def combined(run: Run, own: Sequence[Result]) -> Result:
    """`own` has the result of one copy of each program. The caller gives the whole its regions."""
    pairs = list(zip(run.programs(), own, strict=True))
    programs = [
        RateProgram(
            name_of(each),
            result.command,
            each.mte,
            copies,
            result.cycles,
            result.instructions,
            dict(+result.counters),
            result.sampling.error_percent if result.sampling else None,
        )
        for (each, copies), result in pairs
    ]
    warnings = [
        warning
        if all(warning in other.warnings for other in own)
        else f"{name_of(each)}: {warning}"
        for (each, _), result in pairs
        for warning in result.warnings
    ]
    failed = (result for result in own if result.exit)
    ended = next(failed, next((r for r in own if r.ending.cause != "exit"), own[0]))
    return replace(
        own[0],
        machine=run.machine().to_json(),
        options=run.arguments(),
        exit=ended.exit,
        ending=ended.ending,
        programs=programs,
        pages_tagged=sum(copies * result.pages_tagged for (_, copies), result in pairs),
        peak_pages=sum(copies * result.peak_pages for (_, copies), result in pairs),
        warnings=list(dict.fromkeys([*warnings, *_doubts(run, programs)])),
        inputs={path: state for result in own for path, state in result.inputs.items()},
        refused_calls=sorted({name for result in own for name in result.refused_calls}),
        # A workload prints its own timings, so only other programs' output is compared.
        output_checksum=" ".join(r.output_checksum for r in own if not r.workload),
        threads=[],
    )


def _doubts(run: Run, programs: Sequence[RateProgram]) -> Iterator[str]:
    machine = run.machine()
    if run.cores > (count := machine.count("core.count")):
        yield f"this run has {run.cores} cores, where {machine.name}'s chip has {count} of the kind"
    shortest, longest = (pick(programs, key=lambda each: each.cycles) for pick in (min, max))
    if shortest.cycles < _LEAST_OVERLAP * longest.cycles:
        yield (
            f"{shortest.name} ran beside only the first {shortest.cycles / longest.cycles:.0%} of "
            f"{longest.name}; give the programs equal lengths, with ops or --max-insts"
        )


def with_slowdowns(result: Result, baseline: Result) -> list[RateProgram]:
    """The result's programs, each against itself in the baseline."""
    return [
        replace(own, baseline_cycles=base.cycles, slowdown=own.cycles / base.cycles)
        if base.cycles
        else own
        for own, base in zip(result.programs, baseline.programs, strict=True)
    ]


def rows(result: Result) -> list[tuple[str, str]]:
    """For a summary: a row for each program."""
    return [
        (
            f"{each.copies} x {each.name}"[:16],
            f"MTE {each.mte}, {each.cycles:,} cycles a copy, "
            f"IPC {each.instructions / max(each.cycles, 1):.2f}"
            + (f", slowdown {each.slowdown:.2f}x" if each.slowdown else ""),
        )
        for each in result.programs
    ]
