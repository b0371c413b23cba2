"""explain.json, and its summary for the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mtesim.engines import overhead, replay, results
from mtesim.engines.interface import Engine
from mtesim.engines.results import Result
from mtesim.explain import causes as finding
from mtesim.explain.payers import Ledger, Payer
from mtesim.spec.runs import Run
from mtesim.util.errors import SimulatorError, UsageError, say

FORMAT = 1
FILE_NAME = "explain.json"
_SHOWN = 8
_LEAST_SHARE = 0.01
_LEAST_OVERHEAD = 0.002


@dataclass(frozen=True)
class Explanation:
    """All in cycles. The causes and the remainder add up to the overhead."""

    cycles: int
    baseline_cycles: int
    overhead: int
    causes: Mapping[str, int]
    remainder: int
    keys: Mapping[str, Mapping[str, str]]
    """What was set to take each cause away."""
    functions: Sequence[Payer]
    instructions: Sequence[Payer]

    def render(self, folder: Path) -> str:
        if self.overhead <= _LEAST_OVERHEAD * self.baseline_cycles:
            return f"mtesim: there is next to no overhead to explain; see {folder / FILE_NAME}"
        lines = [f"mtesim: MTE adds {self.overhead:,} cycles. Taking away each cause alone saves:"]
        for name, cycles in (*self.causes.items(), ("remainder", self.remainder)):
            lines.append(f"  {name:<23}{cycles:>14,}{self._share(cycles)}")
        for heading, payers in (("functions", self.functions), ("instructions", self.instructions)):
            lines.append(f"mtesim: the {heading} that pay, and for what:")
            shown = [p for p in payers[:_SHOWN] if p.cycles >= _LEAST_SHARE * self.overhead]
            labels = [self._label(payer) for payer in shown or payers[:1]]
            for payer, label in zip(payers, labels, strict=False):
                label = label.ljust(max(map(len, labels)))
                lines.append(
                    f"{self._share(payer.cycles)}  {label}  {self._main_causes(payer)}".rstrip()
                )
        return "\n".join([*lines, f"mtesim: the rest is in {folder / FILE_NAME}"])

    def _share(self, cycles: int) -> str:
        return f"{round(100 * cycles / self.overhead):>6}%"

    def _main_causes(self, payer: Payer) -> str:
        """The payer's largest causes, except any whose removal only moves a stall elsewhere."""
        paid = {name: min(cycles, self.causes[name]) for name, cycles in payer.causes.items()}
        large = [name for name, cycles in paid.items() if cycles >= payer.cycles / 4]
        return ", ".join(sorted(large, key=lambda name: -paid[name]))

    def _label(self, payer: Payer) -> str:
        several = len({other.file for other in self.functions}) > 1
        where = f" in {Path(payer.file).name or 'no file'}" if several else ""
        text = f"{payer.name}{where}" + (f": {payer.instruction}" if payer.instruction else "")
        return "".join(letter if letter.isprintable() else "?" for letter in text)


def make(engine: Engine, run: Run, folder: Path, stdin: replay.Input = None) -> Explanation:
    """Write explain.json. `folder` must have the run's result, profile and baseline."""
    result = results.read(folder)
    baseline = results.read(folder / overhead.BASELINE_FOLDER)

    def simulate(changed: Run, name: str) -> Result:
        say(f"mtesim: running again: {name}")
        place = folder / "explain" / name.replace(" ", "-")
        again = engine.simulate(changed, place, stdin)
        if again.exit != result.exit or not again.cycles:
            raise SimulatorError(
                f"the run in {place} ended with status {again.exit}, not {result.exit}; "
                "--explain needs a program that does the same each time"
            )
        return again

    with TemporaryDirectory(prefix="recordings-", dir=folder) as store:
        # Sampled runs that share their windows differ only by the mechanism.
        shares = run.sample_error and not run.checkpoints
        again = replace(run, checkpoints=store) if shares else run
        causes = finding.find(again.alone(), result, baseline, simulate)
    added = result.cycles - baseline.cycles
    ledger = Ledger(result, baseline, causes)
    found = Explanation(
        cycles=result.cycles,
        baseline_cycles=baseline.cycles,
        overhead=added,
        causes={cause.name: cause.cycles for cause in causes},
        remainder=added - sum(cause.cycles for cause in causes),
        keys={cause.name: cause.keys for cause in causes if cause.keys},
        functions=ledger.functions(),
        instructions=ledger.instructions(),
    )
    try:
        results.write_json(folder / FILE_NAME, FORMAT, asdict(found))
    except OSError as error:
        raise UsageError(f"cannot write {folder / FILE_NAME}: {error.strerror}") from None
    return found
