"""How the short and the long run start a fuzz target."""

import os

from support.tool import BUILD, ROOT

FUZZERS = BUILD / "sanitize" / "tests" / "fuzz"
SANITIZED_PATHLINE = BUILD / "sanitize" / "bin" / "pathline"
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in (ROOT / "tests/fuzz").glob("fuzz_*.c"))
# The largest answer to a query takes 512 MiB. The harness limits the CPU time.
LIMITS = ["-max_len=32768", "-malloc_limit_mb=513", "-rss_limit_mb=2048", "-report_slow_units=600"]


def environment(scratch):
    return {
        **os.environ,
        "TMPDIR": str(scratch),
        "ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=12",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }
