"""libpathline, as Eclipse calls it."""

import ctypes
import statistics
import time
from collections.abc import Callable
from ctypes import byref, c_char_p, c_double, c_uint32, c_uint64, c_void_p
from pathlib import Path

from measuring import BUILD, PATHLINE

RUNS = 5
VIEW_FUNCTIONS, VIEW_CALL_PATHS, VIEW_CALL_GRAPH, VIEW_FLAME_GRAPH = 1, 2, 14, 19
BOTTOM_UP, MERGE_THREADS, NO_INSTANCES = 2, 4, 64
TASK_READABLE, TASK_FINISHED = 4, 5
POLL_MS = 100


class Selection(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("lists", c_uint32 * 9),
        ("from_ns", c_uint64),
        ("to_ns", c_uint64),
    )


class Query(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("view", c_uint32),
        ("flags", c_uint32),
        ("function", c_uint32),
        ("selection", ctypes.POINTER(Selection)),
        ("file", c_char_p),
        ("filter", c_char_p),
        ("node", c_uint64),
        ("depth", c_uint32),
        ("limit", c_uint32),
        ("min_percent", c_double),
        ("unused", c_uint64 * 5),
        ("series", ctypes.POINTER(c_char_p)),
        ("series_count", c_uint32),
        ("bins", c_uint32),
    )


class AnalysisOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_uint32),
        ("flags", c_uint32),
        ("program", c_char_p),
        ("input", c_char_p),
        ("output", c_char_p),
        ("unused", c_uint64 * 4),
    )


class TaskEvent(ctypes.Structure):
    _fields_ = (("size", c_uint32), ("kind", c_uint32))


def load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(BUILD / "lib" / "libpathline.so"))
    for name in ("pl_report_open", "pl_query_run", "pl_analysis_start", "pl_task_poll"):
        getattr(library, name).restype = c_void_p
    return library


def seconds_of(action: Callable[[int], object], runs: int = RUNS) -> float:
    """The median; `action` is given the number of the run."""
    times = []
    for turn in range(runs):
        start = time.perf_counter()
        action(turn)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Report:
    def __init__(self, path: Path) -> None:
        self.library = load()
        self.handle = c_void_p()
        assert not self.library.pl_report_open(bytes(path), byref(self.handle))

    def count_rows(self, view: int, from_ns: int = 0, to_ns: int = 0, **fields: object) -> int:
        selection = Selection(ctypes.sizeof(Selection), from_ns=from_ns, to_ns=to_ns)
        query = Query(ctypes.sizeof(Query), view, selection=ctypes.pointer(selection), **fields)
        table = c_void_p()
        assert not self.library.pl_query_run(self.handle, byref(query), None, byref(table))
        count: int = self.library.pl_table_row_count(table)
        self.library.pl_table_destroy(table)
        return count

    def close(self) -> None:
        self.library.pl_report_close(self.handle)


class Analysis:
    def __init__(self, recording: Path, report: Path) -> None:
        self.library = load()
        self.task = c_void_p()
        paths = map(bytes, (PATHLINE, recording, report))
        options = AnalysisOptions(ctypes.sizeof(AnalysisOptions), 0, *paths)
        assert not self.library.pl_analysis_start(byref(options), byref(self.task))

    def wait_for(self, kind: int) -> None:
        event = ctypes.pointer(TaskEvent())
        while event.contents.kind not in (kind, TASK_FINISHED):
            assert not self.library.pl_task_poll(self.task, POLL_MS, byref(event))

    def finish(self) -> None:
        self.wait_for(TASK_FINISHED)
        self.library.pl_task_destroy(self.task)
