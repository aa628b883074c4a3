"""A short run of each fuzz target, which tries the same inputs each time.

It starts from the seeds, and from the inputs in findings/, each of which once showed a fault.
"""

import re

import pytest
import seeds
from options import FUZZERS, LIMITS, TARGETS, environment
from support.tool import ROOT, run

# Addresses differ from run to run, and reach the mutations through comparisons.
REPEATABLE = ["-seed=1", "-use_cmp=0", "-use_memmem=0", "-reload=0"]
# How many inputs to try, and the fewest edges that show the harness to be reaching its parser.
PLANS = {
    "annotations": (3000, 1),
    "apc": (1000, 1),
    "cache": (1000, 1),
    "capture": (1000, 1),
    "dwarf": (1500, 1),
    "exidx": (1500, 1),
    "expressions": (1000, 1),
    "gatord": (1500, 1),
    "perf_data": (1000, 1),
    "report": (1500, 1),
    "request": (3000, 1),
    "spe": (1500, 1),
    "text": (3000, 1),
}


@pytest.mark.parametrize("target", TARGETS)
def test_seeded_run_finds_nothing(target, tmp_path):
    runs, fewest_edges = PLANS[target]
    inputs = seeds.write(target, tmp_path / "seeds")
    inputs += sorted((ROOT / "tests" / "fuzz" / "findings").glob(f"{target}-*"))
    (tmp_path / "inputs").write_text(",".join(map(str, inputs)))
    words = [*LIMITS, *REPEATABLE, f"-runs={runs}", "-seed_inputs=@inputs"]
    log = run(FUZZERS / f"fuzz_{target}", *words, cwd=tmp_path, env=environment(tmp_path)).stderr
    done, edges = map(int, re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", log).groups())
    assert done == runs
    assert edges >= fewest_edges
