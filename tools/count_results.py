"""Sums up the JUnit XML that the test suites left, one folder a suite, and sets the exit status."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def count_suite(folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for file in sorted(folder.glob("*.xml")):
        for case in ElementTree.parse(file).iter("testcase"):
            problems = case.findall("failure") + case.findall("error")
            if problems:
                counts["failed"] += 1
                reason = (problems[0].get("message") or problems[0].text or "").strip()
                print(f"FAILED {folder.name}: {case.get('name')}: {reason[:300]}")
            else:
                counts["passed" if case.find("skipped") is None else "skipped"] += 1
    broke_off = (folder / "failed").exists() and not counts["failed"]
    if broke_off or not counts:
        counts["failed"] += 1
        print(f"FAILED {folder.name}: the suite did not run to its end")
    return counts


def main() -> int:
    total: Counter[str] = Counter()
    for folder in sorted(Path(sys.argv[1]).iterdir()):
        total += count_suite(folder)
    if total["skipped"]:
        print(f"Skipped, for the reasons above: {total['skipped']}")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
