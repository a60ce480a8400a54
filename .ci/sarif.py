"""Validates the SARIF report of every shared case: sarif.py NEONCHECK SHARED_FOLDER"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema


def case_runs(cases: Path) -> list[tuple[list[str], int]]:
    """The arguments of each run, and its exit status."""
    with (cases / "cases.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [([*(row["options"].split() if row["options"] != "-" else []),
              str(cases / "inputs" / row["file"]), "--", *row["flags"].split()],
             int(row["rule"] != "-")) for row in rows]


def awkward_runs(folder: Path) -> list[tuple[list[str], int]]:
    source = folder / os.fsdecode(b'caf\xe9 "100%" #1\x1b.c')
    source.write_bytes(b"#include <arm_neon.h>\n"
                       b"int f(int32x4_t v) { /* \xe9\x07 */ return vgetq_lane_s32(v, 4); }\n")
    return [([str(source)], 1), ([str(source), str(folder / "missing.c")], 2)]


def main() -> int:
    tool, shared = sys.argv[1], Path(sys.argv[2])
    schema = json.loads((shared / "schemas/sarif-2.1.0.schema.json").read_bytes())
    validator = jsonschema.validators.validator_for(schema)(
        schema, format_checker=jsonschema.FormatChecker())
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        runs = case_runs(shared / "cases") + awkward_runs(Path(folder))
        for arguments, status in runs:
            result = subprocess.run([tool, "check", "--format=sarif", *arguments],
                                    capture_output=True, check=False)
            report = json.loads(result.stdout.decode())
            problems = [error.message for error in validator.iter_errors(report)]
            if result.returncode != status or bool(report["runs"][0]["results"]) != bool(status):
                problems.append(f"the results or exit status {result.returncode} are unexpected")
            if problems:
                failed += 1
                print(ascii(arguments), *problems, sep="\n    ")
    print(f"{len(runs) - failed} of {len(runs)} SARIF reports are valid")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
