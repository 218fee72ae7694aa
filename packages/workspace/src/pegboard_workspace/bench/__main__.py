"""Prints the table. Name groups of rows to run only those."""

import compileall
import os
import sys
import tempfile
from pathlib import Path

from pegboard_workspace.bench.rows import GROUPS

if unknown := set(sys.argv[1:]) - GROUPS.keys():
    sys.exit(f"There is no group {min(unknown)}. Known: {', '.join(GROUPS)}.")
compileall.compile_dir("packages", quiet=1)
print("| Work | Pegboard | Beside | Times better | Target |\n| --- | --- | --- | --- | --- |")
with tempfile.TemporaryDirectory() as scratch:
    os.environ["PEGBOARD_HOME"] = os.path.join(scratch, "home")
    for name in sys.argv[1:] or GROUPS:
        for row in GROUPS[name](Path(scratch)):
            verdict = f"{row.target:.3g}" + (", missed" if row.ratio < row.target else "")
            print(
                f"| {row.work} | {row.ours} | {row.theirs} | {row.ratio:.2f} | {verdict} |",
                flush=True,
            )
