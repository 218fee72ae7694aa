"""Checks a pull request's registry entries, and says whether a maintainer must look.

Usage: submissions.py OLD_FOLDER NEW_FOLDER AUTHOR    exits 1 if it is wrong, 3 if it needs review
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

from pegboard import Manifest, ToolError
from pegboard.core.disk import state_dir
from pegboard.runtime.library import Library
from pegboard_host.installing.candidate import Candidate
from pegboard_host.installing.consent import own_rights
from pegboard_host.installing.fetching import Fetched
from pegboard_host.installing.registry import Entry, read_folder
from pegboard_host.installing.uv import unpack
from pegboard_host.publishing import OSV, audit
from pegboard_host.validation.declaration import tool_owners

NEEDS_REVIEW = 3


def reasons_for_review(old: Entry | None, new: Entry | None, author: str) -> Iterator[str]:
    if not old or not new:
        yield "it is a first listing" if new else "it is being removed"
        return
    if author.lower() != new.owner:
        yield f"{author} is not its owner"
    if (old.distribution, old.index) != (new.distribution, new.index):
        yield "it comes from another place"
    if Version(new.version) <= Version(old.version):
        yield "its version is not a later one"
    before = own_rights(Manifest.from_json(old.manifest))
    for right in own_rights(Manifest.from_json(new.manifest)):
        if right not in before:
            yield f"it wants more: {right}"


def verify(entry: Entry) -> None:
    """The wheel has the listed hash and manifest. None of its code runs."""
    library = Library(state_dir())
    with tempfile.TemporaryDirectory() as scratch:
        work, fetched = (
            Path(scratch),
            Fetched(entry.name, entry.pinned, entry.index, entry.manifest),
        )
        candidate = Candidate.unpack(fetched, work / "trial", work)
        audit(libraries := candidate.pin_libraries(work), OSV)
        unpack(libraries, work / "libraries", work, entry.index)
    names = {spec.name for spec in candidate.manifest.tools}
    if candidate.manifest.id != entry.id:
        raise ValueError(f"its wheel is the plugin {candidate.manifest.id}")
    if entry.id in library.ids() or names & tool_owners(library, but="").keys():
        raise ValueError("it takes the id or a tool name of a shipped plugin")


def main(old_folder: str, new_folder: str, author: str) -> int:
    review = []
    try:
        old, new = ({e.name: e for e in read_folder(Path(f))} for f in (old_folder, new_folder))
        placed = sorted(p.relative_to(new_folder).as_posix() for p in Path(new_folder).glob("*/*"))
        if placed != sorted(f"{name}.json" for name in new):
            raise ValueError("each entry belongs in OWNER/ID.json, and nothing else is there")
        for name in sorted(name for name in old | new if old.get(name) != new.get(name)):
            if name in new:
                verify(new[name])
            review += [
                f"{name}: {why}" for why in reasons_for_review(old.get(name), new.get(name), author)
            ]
    except (ToolError, ValueError) as error:
        print(f"Refused: {error}")
        return 1
    print("\n".join(["A maintainer must approve this:", *review]) if review else "It passes.")
    return NEEDS_REVIEW if review else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
