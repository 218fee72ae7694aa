"""Reading, searching and changing files in the folders that the user granted."""

import re
from typing import Annotated

from pydantic import Field

from pegboard import (
    Card,
    Context,
    Cursor,
    InvalidArguments,
    Limit,
    Page,
    Plugin,
    Reply,
    Table,
    cursor_number,
    in_thread,
)
from pegboard_files.document import Document
from pegboard_files.editing import replace_text
from pegboard_files.models import Content, Deleted, Edited, Entry, Hit, Hits, Patched, PatchedFile
from pegboard_files.patching import apply_hunks, parse_patch
from pegboard_files.reading import read_part
from pegboard_files.saving import Change, save_all, turn_to_write

plugin = Plugin(
    "files",
    title="Files",
    category="files",
    icon="📁",
    keywords=["folder", "directory", "notes", "documents", "disk", "local"],
    evidence="local",
    files="write",
    private=True,
    rate_limit="600/minute",
    instructions="Paths are relative to the folders that the user granted. Read a file before "
    "changing it, and prefer files_edit or files_patch to writing it again, since they keep its "
    "encoding and line ends.",
)


@plugin.tool(
    title="Read a file",
    keywords=[
        "open",
        "show",
        "view",
        "contents",
        "cat",
        "picture",
        "screenshot",
        "txt",
        "markdown",
        "what is in",
    ],
    examples=[{"path": "todo.md"}],
)
async def files_read(
    ctx: Context, path: str, line: Annotated[int, Field(ge=1, le=10**9)] = 1, cursor: Cursor = None
) -> Reply[Content]:
    """Read a text file, or look at an image. A long file comes in parts.

    Args:
        path: The file.
        line: The line to start at.
    """
    data = await ctx.files.read(path)
    return await in_thread(read_part, path, data, line, cursor)


@plugin.tool(
    title="List a folder",
    keywords=[
        "ls",
        "browse",
        "what is in",
        "contents",
        "subfolders",
        "directory",
        "which files do I have",
        "downloads",
    ],
    examples=[{"path": "."}],
    view=Table("items"),
)
async def files_list(
    ctx: Context, path: str = ".", limit: Limit = 50, cursor: Cursor = None
) -> Page[Entry]:
    """See what is in a folder, with sizes and dates.

    Args:
        path: The folder. "." is the first granted one, and the others are listed with it.
    """
    entries = [Entry.of(info) for info in await ctx.files.list(path)]
    if path == ".":
        others = [await ctx.files.stat(root) for root in (await ctx.files.roots())[1:]]
        entries = [Entry.of(info) for info in others if info] + entries
    return Page[Entry].of(entries, limit, cursor)


@plugin.tool(
    title="Find files",
    keywords=[
        "locate",
        "where is",
        "filename",
        "extension",
        "glob",
        "wildcard",
        "where did I save",
        "lost document",
        "file called",
        "all of a type",
    ],
    examples=[{"pattern": "*.md"}],
    view=Table("items"),
)
async def files_find(
    ctx: Context, pattern: str, path: str = ".", limit: Limit = 50, cursor: Cursor = None
) -> Page[Entry]:
    """Find files by name, in a folder and all those below it.

    Args:
        pattern: Part of a name, or a glob such as "*.{md,txt}" or "src/**/*.py". Any case.
        path: The folder to look in.
    """
    glob = pattern if re.search(r"[*?\[{/]", pattern) else f"*{pattern}*"
    start = cursor_number(cursor)
    stop = start + limit
    found = await ctx.files.find(glob, path, limit=stop + 1)
    return Page[Entry](
        items=[Entry.of(info) for info in found[start:stop]],
        next_cursor=str(stop) if len(found) > stop else None,
        total=None if len(found) > stop else len(found),
    )


@plugin.tool(
    title="Search in files",
    keywords=[
        "grep",
        "mentions",
        "contains",
        "word",
        "phrase",
        "look through my notes",
        "source code",
        "where a function is used",
    ],
    examples=[{"pattern": "TODO"}],
)
async def files_search(
    ctx: Context,
    pattern: Annotated[str, Field(min_length=1, max_length=2000)],
    path: str = ".",
    glob: str = "*",
    ignore_case: bool = False,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Reply[Hits]:
    """Find the lines that hold some text, in one file or a whole folder.

    Args:
        pattern: Text, or a regular expression that matches within one line.
        path: The file or folder to search.
        glob: Only files with such a name, as in "*.py".
        ignore_case: Match capitals and small letters alike.
    """
    start = cursor_number(cursor)
    stop = start + limit
    found = await ctx.files.search(pattern, path, glob=glob, ignore_case=ignore_case, limit=stop)
    hits = Hits(
        matches=[Hit(path=hit.path, line=hit.line, text=hit.text) for hit in found.matches[start:]],
        next_cursor=str(stop) if found.more else None,
        skipped=found.skipped[:20],
    )
    lines = [f"{hit.path}:{hit.line}: {hit.text.strip()}" for hit in hits.matches] or [
        "No matches."
    ]
    if hits.next_cursor:
        lines.append(f'[For more, pass cursor="{hits.next_cursor}".]')
    if hits.skipped:
        lines.append(f"[{len(found.skipped)} unreadable or too large: {', '.join(hits.skipped)}]")
    return Reply("\n".join(lines), hits)


@plugin.tool(
    title="Write a file",
    effect="destructive",
    keywords=["create", "store", "jot down", "new note", "keep this"],
    examples=[{"path": "ideas/garden.md", "content": "# Garden\n\nPlant garlic in October.\n"}],
    suggest_allow={"overwrite": [False]},
    view=Card("path"),
)
async def files_write(ctx: Context, path: str, content: str, overwrite: bool = False) -> Entry:
    """Save text as a file, making its folders if they are missing.

    Args:
        path: The file.
        content: All of its text. It is saved as UTF-8.
        overwrite: Replace the file if it exists.
    """
    async with turn_to_write():
        return Entry.of(await ctx.files.write(path, content.encode(), overwrite=overwrite))


@plugin.tool(
    title="Edit a file",
    effect="destructive",
    keywords=[
        "change",
        "fix a typo",
        "update",
        "modify",
        "correct",
        "substitute",
        "add a line",
        "append",
        "find and replace",
    ],
    examples=[{"path": "todo.md", "old": "- [ ] Call the bank", "new": "- [x] Call the bank"}],
    view=Card("path"),
)
async def files_edit(
    ctx: Context,
    path: str,
    old: Annotated[str, Field(min_length=1)],
    new: str,
    replace_all: bool = False,
) -> Edited:
    """Replace a piece of text in a file, and leave the rest exactly as it is.

    Args:
        path: The file.
        old: The exact text to replace. It must be in the file just once.
        new: What to put there, written literally. Empty to remove the text.
        replace_all: Replace it wherever it occurs.
    """
    async with turn_to_write():
        before = await ctx.files.read(path)
        document = await in_thread(Document.decode, path, before)
        text, lines = await in_thread(replace_text, document, old, new, replace_all)
        await save_all(ctx, [Change(path, before, document.encode(text))])
    return Edited(path=path, encoding=document.encoding, replacements=len(lines), lines=lines[:100])


@plugin.tool(
    title="Apply a patch",
    effect="destructive",
    keywords=["git diff", "hunk", "refactor", "code change", "multiple edits"],
    examples=[{"patch": "--- a/todo.md\n+++ b/todo.md\n@@ -1 +1,2 @@\n # To do\n+- [ ] Buy tea\n"}],
    view=Table("files"),
)
async def files_patch(ctx: Context, patch: str, path: str | None = None) -> Patched:
    """Make several changes to one or more files from a unified diff: all of them, or none.

    Args:
        patch: The diff. Hunks are placed by their context, so line numbers need not be right.
        path: The file to change, if the diff does not name it.
    """
    changes: dict[str, Change] = {}
    files = []
    async with turn_to_write():
        for part in parse_patch(patch, path):
            info = await ctx.files.stat(part.path)
            name = info.path if info else part.path  # the same for every name of one file
            if name not in changes:
                before = None if part.creates else await ctx.files.read(part.path)
                changes[name] = Change(part.path, before, before or b"")
            if part.creates and (info or changes[name].after):
                raise InvalidArguments(
                    f"The patch creates {name}, which already exists. Nothing was written. Read "
                    "the file, and patch what it holds."
                )
            document = await in_thread(Document.decode, name, changes[name].after)
            changes[name].after = document.encode(
                await in_thread(apply_hunks, document, part.hunks)
            )
            files.append(
                PatchedFile(
                    path=name,
                    encoding=document.encoding,
                    created=part.creates,
                    lines_added=part.count("+"),
                    lines_removed=part.count("-"),
                )
            )
        await save_all(ctx, list(changes.values()))
    return Patched(files=files)


@plugin.tool(
    title="Move or rename",
    effect="destructive",
    keywords=["mv", "organise", "tidy", "archive", "relocate", "organize", "sort downloads"],
    examples=[{"source": "todo.md", "destination": "archive/todo.md"}],
    view=Card("path"),
)
async def files_move(ctx: Context, source: str, destination: str, overwrite: bool = False) -> Entry:
    """Move or rename a file or folder.

    Args:
        source: Where it is.
        destination: Its whole new path, with the name.
        overwrite: Replace a file that is already there.
    """
    async with turn_to_write():
        return Entry.of(await ctx.files.move(source, destination, overwrite=overwrite))


@plugin.tool(
    title="Delete",
    effect="destructive",
    keywords=["remove", "rm", "throw away", "recycle bin", "get rid of", "erase", "document"],
    examples=[{"path": "todo.md"}],
)
async def files_delete(ctx: Context, path: str) -> Deleted:
    """Move a file or folder to the trash, from which the user can restore it.

    Args:
        path: The file or folder.
    """
    async with turn_to_write():
        await ctx.files.delete(path)
    return Deleted(moved_to_trash=path)
