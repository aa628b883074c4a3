"""The stored files of each released format, and what their views must show."""

import json
import lzma
from concurrent.futures import ThreadPoolExecutor

from support.tool import FIXTURES, pathline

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
    "picture": ("--node", "0"),
}


def choices(*words):
    """What an option takes, according to its complaint about a question mark."""
    complaint = pathline(*words, "?", status=2).stderr
    listed = complaint.split("one of: " if "one of: " in complaint else " takes ")[1]
    found = listed.split(', not "')[0].replace(" or ", ", ").strip().split(", ")
    return [word for word in found if " " not in word]


def show_every_view(report, form):
    """Maps each view that the report has to its output."""
    top = pathline("report", report, "--format", "json", "--no-inline", "--limit", "0").stdout
    hottest = next(row["function"] for row in json.loads(top)["rows"] if row["hot_line"])

    def show(view):
        words = [word.format(hottest=hottest) for word in ARGUMENTS.get(view, ())]
        return pathline("report", report, "--view", view, "--format", form, *words, status=None)

    views = choices("report", report, "--view")
    with ThreadPoolExecutor(2) as pool:
        shown = dict(zip(views, pool.map(show, views), strict=True))
    return {view: done.stdout for view, done in shown.items() if done.returncode == 0}


def every_view(report):
    return {view: json.loads(text)["rows"] for view, text in show_every_view(report, "json").items()}


def expected_views(path):
    return json.loads(lzma.decompress(path.with_suffix(".json.xz").read_bytes()))


def save_views(path, views):
    text = json.dumps(views, indent=0, ensure_ascii=False)
    path.with_suffix(".json.xz").write_bytes(lzma.compress(text.encode()))
