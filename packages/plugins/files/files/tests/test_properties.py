import difflib
import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pegboard_files.document import Document
from pegboard_files.editing import replace_text
from pegboard_files.patching import apply_hunks, parse_patch

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)

words = st.text("ab £é$\\-+@.*", max_size=6)
ends = st.sampled_from(["\n", "\r\n"])
texts = st.lists(st.tuples(words, ends).map("".join), max_size=6).map("".join)
formats = st.sampled_from(
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)


def edited(data, old, new):
    document = Document.decode("a.txt", data)
    return document.encode(replace_text(document, old, new, every=False)[0])


def patched(data, patch):
    document = Document.decode("a.txt", data)
    [file] = parse_patch(patch, "a.txt")
    return document.encode(apply_hunks(document, file.hunks))


def unified_diff(before, after):
    return "\n".join(difflib.unified_diff(before, after, "a/a.txt", "b/a.txt", lineterm=""))


@quick
@given(texts, texts, texts, words, formats)
def test_an_edit_keeps_every_other_byte(head, middle, tail, new, saved_as):
    bom, encoding = saved_as
    old = f"<{middle}OLD>".replace("\r\n", "\n")
    before, after = (f"{bom}{head}<{middle}{word}>{tail}".encode(encoding) for word in ("OLD", new))
    assert edited(before, old, old.replace("OLD", new)) == after


@quick
@given(st.lists(st.integers(0x80, 0xFF), max_size=20).map(bytes), ends)
def test_bytes_of_an_unknown_encoding_survive_an_edit_and_a_patch(unknown, end):
    before = b"The name of the place is " + unknown + f"{end}size = 1{end}".encode()
    after = before.replace(b"size = 1", b"size = 2")
    assert edited(before, "size = 1", "size = 2") == after
    assert patched(before, "@@\n-size = 1\n+size = 2") == after


@quick
@given(st.lists(words, max_size=15), st.lists(words, max_size=15), ends, formats)
def test_a_true_diff_gives_its_target(before, after, end, saved_as):
    assume(before and before != after)
    bom, encoding = saved_as

    def saved(lines):
        return (bom + "".join(line + end for line in lines)).encode(encoding)

    assert patched(saved(before), unified_diff(before, after)) == saved(after)


@quick
@given(st.lists(st.tuples(words, ends, st.booleans()), max_size=25), st.integers(0, 99))
def test_wrong_numbers_and_mixed_line_ends_make_no_difference(rows, wrong):
    before = [f"{index}: {word}" for index, (word, _, _) in enumerate(rows)]
    after = [line + "!" * row[2] for line, row in zip(before, rows, strict=True)]
    assume(before != after)
    patch = re.sub(r"(?m)^@@.*", f"@@ -{wrong},1 +7,{wrong} @@", unified_diff(before, after))

    def saved(lines):
        return "".join(line + row[1] for line, row in zip(lines, rows, strict=True)).encode()

    assert patched(saved(before), patch) == saved(after)
