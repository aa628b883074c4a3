"""A short run of each fuzz target: its seeds, the inputs in findings/, each of which once showed a
fault, and mutants of those.

The mutants are made here, from a fixed seed. libFuzzer's own depend on the coverage, and that
varies with addresses, temporary names and timing.
"""

import random
import re

import pytest
import seeds
from options import FUZZERS, LIMITS, TARGETS, environment
from support.tool import ROOT, run

MUTANTS = 1500
EDGE_VALUES = [0, 1, 0x7F, 0x80, 0xFF, 2**15, 2**16 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1]
# A function deep inside each parser. If the inputs stop reaching it, the harness has gone stale.
INNERMOST = {
    "annotations": ["pl_message_parse"],
    "apc": ["pl_apc_records_take", "pl_zip_extract", "pl_spe_decode", "pl_query_run"],
    "cache": ["pl_memo_find"],
    "capture": ["pl_filter_undo", "pl_message_parse", "pl_spe_decode", "pl_query_run"],
    "dwarf": ["pl_part_find_scopes", "pl_decompress_section"],
    "exidx": ["pl_exidx_translate", "pl_thumb_decode", "pl_expression_evaluate"],
    "expressions": ["pl_expression_read"],
    "gatord": ["pl_gator_tally_add", "pl_gator_configuration_add"],
    "perf_data": ["pl_simpleperf_add_record", "pl_spe_decode", "pl_step", "pl_dwarf_begin"],
    "report": ["pl_reader_column", "pl_page_read", "pl_symbol_code_decode", "pl_compare"],
    "request": ["pl_spe_options_parse", "pl_counter_add"],
    "spe": ["pl_spe_trace_take"],
    "text": ["pl_configuration_save", "pl_jit_add_function", "pl_counter_add"],
}


def mutant(original, chance):
    data = bytearray(original)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, size = chance.randrange(len(data) + 1), chance.choice([1, 1, 2, 4, 8])
        source = chance.randrange(len(original))
        data[at : at + size] = chance.choice(
            [
                bytes(byte ^ 1 << chance.randrange(8) for byte in data[at : at + size]),
                chance.choice(EDGE_VALUES).to_bytes(8, "little")[:size],
                original[source : source + size],
                original[source : source + chance.randrange(3 * size)],
            ]
        )
    return data


@pytest.mark.parametrize("target", TARGETS)
def test_seeded_run_finds_nothing(target, tmp_path):
    corpus = tmp_path / "corpus"
    originals = [path.read_bytes() for path in seeds.write(target, corpus)]
    for finding in sorted((ROOT / "tests" / "fuzz" / "findings").glob(f"{target}-*")):
        originals.append(finding.read_bytes())
        (corpus / finding.name).write_bytes(originals[-1])
    chance = random.Random(1)
    for number in range(MUTANTS):
        (corpus / f"mutant-{number}").write_bytes(mutant(chance.choice(originals), chance))
    words = [FUZZERS / f"fuzz_{target}", *LIMITS, "-runs=0", "-print_coverage=1", corpus]
    log = run(*words, cwd=tmp_path, env=environment(tmp_path), timeout=900).stderr
    reached = set(re.findall(r"^COVERED_FUNC: .* edges: \S+ (\w+)", log, re.M))
    assert set(INNERMOST[target]) <= reached
