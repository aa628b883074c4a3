"""What a recording of workloads/stacks/awkward.c must show, on any architecture."""

import re

from support.programs import assert_reached_by, contains, count_with
from support.tool import rows, stacks

OWN_FUNCTIONS = {"hot", "read_clock", "call_through_plt", "enter_kernel", "sort", "split"}


def check_signal_frames(folded, least):
    for handler in ("plain_handler", "detailed_handler"):
        assert count_with(folded, handler, "hot") >= least
        for stack in (stack for stack in folded if contains(stack, (handler, "hot"))):
            # One frame lies between: the code that the handler returns to.
            assert stack[: stack.index(handler) - 1][-3:] == ("main", "await_signal", "interrupted")


def check(recording, *options, least=30, has_vdso=True):
    folded = stacks(recording, *options)
    check_signal_frames(folded, least)
    for function in ("read_clock", "call_through_plt", "grow_frame", "sort", "split"):
        assert_reached_by(folded, "main", function, least=least)
    assert count_with(folded, "grow_frame", "hot") >= least
    assert all("sort" in stack for stack in folded if "compare" in stack)
    broken = [
        s for s in folded if OWN_FUNCTIONS & set(s) and ("main" not in s or "[truncated]" in s)
    ]
    assert not broken, broken

    assert all("main" in stack for stack in folded if re.fullmatch(r"fileno.plt", stack[-1]))

    functions = rows(recording, "functions", *options)
    in_kernel = {row["function"] for row in functions if row["image"] == "[kernel]"}
    if in_kernel:
        assert_reached_by(folded, "main", "enter_kernel", least=least)
        assert (
            sum(
                n
                for stack, n in folded.items()
                if "enter_kernel" in stack and stack[-1] in in_kernel
            )
            >= least
        )
    if has_vdso:
        hottest = max(
            (row for row in functions if row["image"] == "[vdso]"), key=lambda row: row["self"]
        )
        assert "clock_gettime" in hottest["function"]
        assert count_with(folded, hottest["function"]) >= least / 3
        assert all("main" in stack for stack in folded if stack[-1] == hottest["function"])
