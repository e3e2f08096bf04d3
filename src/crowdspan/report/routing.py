"""A routing simulation as tables, for the terminal and for a page with charts."""

from collections.abc import Sequence
from dataclasses import dataclass

from crowdspan.metrics.significance import Difference
from crowdspan.report.charts import Series, as_percent, plot
from crowdspan.report.page import render
from crowdspan.routing.simulation.results import ApproachRow, Simulation
from crowdspan.routing.simulation.study import LEVELS, needed

_NOTHING = "–"


@dataclass(frozen=True)
class Table:
    """Cells as text. The first `labels` columns name the row, and the rest are figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str
    labels: int = 1


def measure_name(measure: str) -> str:
    return "accuracy" if measure == "accuracy" else "exact F1"


def introduction(found: Simulation) -> str:
    crowd = "SIMULATED crowd answers" if found.simulated_crowd else "recorded crowd answers"
    return (
        f"{found.tasks:,} tasks with {crowd}, typically {found.workers} each, and the reference as the expert. "
        f"Routers are cross-validated in {found.folds} folds of {found.documents:,} documents. A worker's answer costs "
        f"{found.crowd_price:g} and an expert's {found.expert_price:g}; the routers' training is not priced."
    )


def conclusion(found: Simulation) -> str | None:
    if found.saving is None or not found.saving.hybrid_cost:
        return None
    saving = found.saving
    return (
        f"HYBRID min3 reaches {measure_name(found.measure)} {saving.quality:.3f} for {saving.hybrid_cost:.3g} a task. "
        f"Asking one worker at a time, auto reaches it for {saving.cost:.3g}: "
        f"{saving.cost / saving.hybrid_cost:.0%} of the cost."
    )


def tables(found: Simulation) -> list[Table]:
    """Tables 2, 3, 5 and 6 of Wang et al., and the paired tests of the last."""
    made = [_agreement(found), _breakdown(found), _classifiers(found), _approaches(found), _tests(found)]
    mark = " (simulated crowd)" if found.simulated_crowd else ""
    return [Table(table.title + mark, table.header, table.rows, table.note, table.labels) for table in made]


def routing_page(found: Simulation) -> str:
    names, quality = {row.key: row.name for row in found.approaches}, measure_name(found.measure)
    fixed = [row for row in found.approaches if row.key.startswith("hybrid-")]
    charts = []
    for axis, label in (("cost", "cost of a task"), ("expert_share", "share of tasks that experts answer")):
        series = [
            Series(
                names[key].removesuffix(" at the share"),
                [(getattr(point, axis), point.quality) for point in points],
                "line" if key.startswith("auto") else "dashed",
            )
            for key, points in found.curves.items()
        ]
        points = [found.fixed_points[row.key] for row in fixed]
        dots = [(getattr(point, axis), point.quality) for point in points]
        series.append(Series("HYBRID min3, min4, all5", dots, "dots", [row.name for row in fixed]))
        title = f"Quality against {'cost' if axis == 'cost' else 'expert workload'}"
        title += " (simulated crowd)" if found.simulated_crowd else ""
        x_format = as_percent if axis == "expert_share" else "{:g}".format
        charts.append(plot(series, title=title, x_label=label, y_label=quality, x_format=x_format))
    return render(
        "routing.html",
        introduction=introduction(found),
        conclusion=conclusion(found),
        charts=charts,
        tables=tables(found),
    )


def _agreement(found: Simulation) -> Table:
    rows = [
        (row.agreement, f"{row.tasks:,}", f"{row.correct:,}", f"{row.incorrect:,}", _figure(row.precision))
        for row in found.agreement
    ]
    header = ("Agreement", "Tasks", "Correct", "Incorrect", "Precision")
    return Table("Table 2: agreement", header, rows, "A task is correct when its commonest answer is.")


def _breakdown(found: Simulation) -> Table:
    def row(kind: str, topic: str, hard: int, easy: int) -> tuple[str, ...]:
        return kind, topic, *(f"{count:,} ({count / (hard + easy):.0%})" for count in (hard, easy))

    cells = found.breakdown
    rows = [row(cell.type, cell.topic, cell.expert_required, cell.crowd_appropriate) for cell in cells]
    rows.append(row("All", "", sum(c.expert_required for c in cells), sum(c.crowd_appropriate for c in cells)))
    topic = {"Questions": "Question word", "Span items": "Length"}.get(cells[0].type, "Role")
    header = ("Type", topic, "Expert-required", "Crowd-appropriate")
    note = "A task is crowd-appropriate when all workers agree and are right."
    return Table("Table 3: which tasks need an expert", header, rows, note, labels=2)


def _classifiers(found: Simulation) -> Table:
    rows = [
        (row.name, _figure(row.accuracy), _figure(row.majority_rate), _figure(row.auc), _test(row.versus_taskrouter))
        for row in found.classifiers
    ]
    header = ("Classifier", "Accuracy", "Majority class", "AUC", "Against TaskRouter")
    note = "The test is a paired t-test of accuracy over the folds."
    return Table("Table 5: foreseeing the expert-required tasks", header, rows, note)


def _approaches(found: Simulation) -> Table:
    questions = found.measure == "accuracy"

    def cells(row: ApproachRow) -> list[str]:
        if row.not_applicable:
            return [row.name, *["n/a"] * (len(header) - 1)]
        quality = [row.precision, row.recall, row.f1, *([row.accuracy, row.majority_rate] if questions else [])]
        workload = [f"{row.crowd_workload:.1%}", f"{row.expert_workload:.1%}", f"{row.cost:.2f}"]
        return [
            row.name,
            *map(_figure, quality),
            *workload,
            *map(_figure, (row.crowd_correctness, row.hybrid_correctness)),
        ]

    header = ["Approach", "P", "R", "F1", *(["Accuracy", "Majority class"] if questions else [])]
    header += ["Crowd load", "Expert load", "Cost", "Crowd correct", "Hybrid correct"]
    thresholds = ", ".join(f"{level} needs {needed(level, found.workers)}" for level in LEVELS)
    notes = [f"Of {found.workers} workers, {thresholds} to agree; short of that CROWD keeps the prediction, if any."]
    notes += [f"{row.name} does not apply: {row.not_applicable}." for row in found.approaches if row.not_applicable]
    notes.append("Between answers, auto aims at the quality of HYBRID min3.")
    return Table(
        "Table 6: quality, workload and correctness", header, list(map(cells, found.approaches)), " ".join(notes)
    )


def _tests(found: Simulation) -> Table:
    rows = [
        (row.name, *map(_test, (row.versus_taskrouter, row.versus_auto, row.correctness_versus_taskrouter)))
        for row in found.approaches
        if not row.not_applicable
    ]
    header = ("Approach", "Against TaskRouter", "Against auto after the crowd", "Correctness against TaskRouter")
    note = f"The row's {measure_name(found.tested)}, or its hybrid correctness, minus the other's, by paired bootstrap."
    return Table("Table 6: paired tests", header, rows, note)


def _figure(value: float | None) -> str:
    return _NOTHING if value is None else f"{value:.3f}"


def _test(difference: Difference | None) -> str:
    if difference is None:
        return _NOTHING
    return f"{difference.value:+.3f} ({'p<0.001' if difference.p_value < 0.001 else f'p={difference.p_value:.3f}'})"
