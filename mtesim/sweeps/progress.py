"""One engine's results so far for a sweep's points, and the slowdowns that follow."""

from dataclasses import dataclass, field

from mtesim.engines import caveats, overhead, trust
from mtesim.engines.results import Result
from mtesim.sweeps.points import Point, Task

_TAG_TRAFFIC = ("tag_dram_reads", "tag_dram_writes", "rmw_dram_reads")


@dataclass
class Progress:
    """Results, failures and folders are by the names of their tasks."""

    engine: str
    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)

    def baseline_of(self, point: Point) -> tuple[str, Task] | None:
        """The baseline's kind and task. The kind is final once the run with MTE off is done."""
        if not point.task or not point.baseline:
            return None
        if self._tags_itself(point):
            return overhead.TIMING_OFF, point.task.without_timing()
        return overhead.MTE_OFF, point.baseline

    def common_baseline_of(self, point: Point) -> Task | None:
        """The same guest on a machine that has no MTE, and none of the designs that are varied."""
        if not point.undesigned:
            return None
        if self._tags_itself(point):
            return point.undesigned.without_timing()
        made = self.results.get(point.undesigned.name)
        if made and not any(made.counters[name] for name in _TAG_TRAFFIC):
            return point.undesigned  # With no tag traffic, platform MTE made no difference.
        return point.undesigned.without_platform_mte()

    def failure_of(self, point: Point) -> str | None:
        if not point.task or not (baseline := self.baseline_of(point)):
            return point.refusal
        if why := self.failures.get(point.task.name):
            return why
        if why := self.failures.get(baseline[1].name):
            return f"its baseline failed: {why}"
        if (pair := self._pair(point)) and (why := overhead.unequal_work(*pair)):
            return why
        why = next(filter(None, map(self.failure_of, point.repeats)), None)
        return why and f"in a repeat, {why}"

    def slowdown_of(self, point: Point) -> float | None:
        pair = self._pair(point)
        if not pair or overhead.unequal_work(*pair):
            return None
        return round(pair[0].cycles / pair[1].cycles, 5)

    def warnings_of(self, point: Point) -> list[str]:
        found = []
        for each in (point, *point.repeats):
            if result := each.task and self.results.get(each.task.name):
                found += result.warnings
            if (pair := self._pair(each)) and pair[0] is not pair[1]:
                found += [*caveats.against(*pair), *trust.doubts(pair[0])]
        common = self.common_baseline_of(point)
        if common and self._pair(point) and (why := self.failures.get(common.name)):
            found.append(f"its common baseline failed: {why}")
        return list(dict.fromkeys(found))

    def _pair(self, point: Point) -> tuple[Result, Result] | None:
        """The point's result and its baseline's, once both are there."""
        if not point.task or not (baseline := self.baseline_of(point)):
            return None
        own, base = (self.results.get(task.name) for task in (point.task, baseline[1]))
        return (own, base) if own and base else None

    def _tags_itself(self, point: Point) -> bool:
        if not point.baseline or point.baseline.run.mte != "off":
            return False
        off = self.results.get(point.baseline.name)
        return bool(off and off.pages_tagged)
