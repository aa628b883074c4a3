"""The stored files of each released format, and what their views must show."""

import json
import lzma

from support.tool import FIXTURES, pathline, rows

FORMATS = FIXTURES / "formats"

# Views that need more than a report, and the choices that make others show what they have.
ARGUMENTS = {
    **dict.fromkeys(
        ("source", "instructions", "callers", "callees", "file-lines"), ("--function", "{hottest}")
    ),
    "timeline": ("--bins", "4"),
    "thread-states": ("--bins", "4"),
    "expression": ("--series", "1 + 1"),
    "correlation": ("--series", "1", "--series", "2"),
    "picture": ("--node", "1"),
}

# What was recorded, and so no better analysis of a capture may change.
RECORDED = {
    "info": "command host kernel arch cores started duration is_incomplete",
    "summary": "source unit samples weight lost",
    "functions": "function image self",
    "lines": "file line function self",
    "threads": "process pid thread tid samples",
    "cores": "cpu samples",
    "stops": "time duration pid",
    "readings": "time counter cpu tid value",
    "thread-times": "tid running waiting blocked",
    "waits": "tid time duration waker_tid",
    "log": "time duration kind tid group channel text color",
    "picture": "data",
    "memory": "address samples stores l1d_miss total_latency_mean variables",
}


def choices(*words):
    """What an option takes, according to its complaint about a question mark."""
    complaint = pathline(*words, "?", status=2).stderr
    listed = complaint.split("one of: " if "one of: " in complaint else " takes ")[1]
    found = listed.split(', not "')[0].replace(" or ", ", ").strip().split(", ")
    return [word for word in found if " " not in word]


def show_every_view(report, form, views=None):
    """Maps each view that the report has to its output."""
    functions = rows(report, "functions", "--no-inline")
    hottest = next(row["function"] for row in functions if row["frame_bytes"])

    def show(view):
        words = [word.format(hottest=hottest) for word in ARGUMENTS.get(view, ())]
        return pathline("report", report, "--view", view, "--format", form, *words, status=None)

    shown = {view: show(view) for view in views or choices("report", report, "--view")}
    return {view: done.stdout for view, done in shown.items() if done.returncode == 0}


def every_view(report, views=None):
    shown = show_every_view(report, "json", views)
    return {view: json.loads(text)["rows"] for view, text in shown.items()}


def expected_views(path):
    return json.loads(lzma.decompress(path.with_suffix(".json.xz").read_bytes()))


def save_views(path, views):
    text = json.dumps(views, indent=0, ensure_ascii=False)
    path.with_suffix(".json.xz").write_bytes(lzma.compress(text.encode()))
