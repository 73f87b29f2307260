"""One measured figure, and all of them as a table or as JSON."""

import json
import sys
from dataclasses import asdict, dataclass, fields

from rich import box
from rich.console import Console
from rich.table import Column, Table

LIBRARY, COMMAND, ROS = "library", "command line", "ROS"
_WIDTH_IN_A_FILE = 250


@dataclass(frozen=True)
class Row:
    """The goal, `at_most` or `at_least`, is for the ratio where there is a yardstick, else for the value."""

    feature: str
    interface: str
    input: str
    value: float
    unit: str = "ms"
    yardstick: str = ""
    yardstick_value: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def ratio(self):
        return self.value / self.yardstick_value if self.yardstick else None

    @property
    def met(self):
        """Judged on the figure as printed: a 30 Hz camera may be counted at 29.99."""
        figure = float(_figure(self.ratio if self.yardstick else self.value))
        if self.at_most is not None:
            return figure <= self.at_most
        return None if self.at_least is None else figure >= self.at_least

    def cells(self):
        unit = "x" if self.yardstick else f" {self.unit}"
        limits = (("<=", self.at_most), (">=", self.at_least))
        return (
            self.feature,
            self.interface,
            self.input,
            f"{_figure(self.value)} {self.unit}",
            self.yardstick and f"{_figure(self.ratio)}x {self.yardstick}",
            "".join(f"{sign} {limit:g}{unit}" for sign, limit in limits if limit is not None),
            {True: "yes", False: "NO", None: ""}[self.met],
        )


def _figure(value):
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def print_rows(rows, caption=""):
    headings = ("Feature", "Interface", "Input", Column("Result", justify="right"), "Ratio", "Goal", "Met")
    table = Table(*headings, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*row.cells())
    verdicts = [row.met for row in rows if row.met is not None]
    console = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)
    console.print(table, f"{sum(verdicts)} of {len(verdicts)} goals met. {caption}")


def write_rows(file, rows, caption):
    entries = [asdict(row) | {"ratio": row.ratio, "met": row.met} for row in rows]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"frames": caption, "rows": entries}, indent=1, default=float) + "\n")


def read_rows(file):
    return [Row(*(x[field.name] for field in fields(Row))) for x in json.loads(file.read_text())["rows"]]
