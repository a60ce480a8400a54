"""Checks what neoncheck reads from Clang 16's records: records.py NEONCHECK RECORDS_FILE"""

import json
import subprocess
import sys

EXPECTED = {"builtins": 978, "with features": 316, "with masks": 604}


def main() -> int:
    tool, records = sys.argv[1:]
    listing = subprocess.check_output([tool, "registry", "--format=json", "--records", records])
    builtins = json.loads(listing)["builtins"]
    counts = {
        "builtins": len(builtins),
        "with features": sum(bool(builtin["features"]) for builtin in builtins),
        "with masks": sum(builtin["mask"] is not None for builtin in builtins),
    }
    print(f"{tool}: {counts}" + ("" if counts == EXPECTED else f", but expected {EXPECTED}"))
    return int(counts != EXPECTED)


if __name__ == "__main__":
    sys.exit(main())
