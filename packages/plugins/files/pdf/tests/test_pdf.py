import io

import pypdfium2
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from pegboard import InvalidArguments, PermissionDenied

SCAN = object()


@pytest.fixture
def make(tools):
    """Writes a PDF with the given text, or a picture, on each page."""

    def write(name, pages, bookmarks=(), **options):
        canvas = Canvas(str(tools.root / name), invariant=True, **options)
        canvas.setTitle("Lease")
        canvas.setAuthor("ada")
        for index, page in enumerate(pages):
            if page is SCAN:
                canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 600, 850)
            else:
                text = canvas.beginText(50, 800)
                text.textLines(page)
                canvas.drawText(text)
            if index < len(bookmarks):
                canvas.bookmarkPage(str(index))
                canvas.addOutlineEntry(bookmarks[index], str(index))
            canvas.showPage()
        canvas.save()

    return write


@pytest.fixture
def lease(make):
    pages = ["The rent is £950 a month.", "The tenant’s notice\nperiod is two months."]
    make("lease.pdf", pages, bookmarks=["Rent", "Ending the lease"])


def test_info(tools, lease):
    assert tools.ok("pdf_info", path="lease.pdf") == {
        "path": "lease.pdf",
        "pages": 2,
        "title": "Lease",
        "author": "ada",
        "created": "2000-01-01",
        "scanned": False,
        "outline": [
            {"title": "Rent", "level": 1, "page": 1},
            {"title": "Ending the lease", "level": 1, "page": 2},
        ],
        "outline_complete": True,
    }


def test_read(tools, lease):
    assert tools.call("pdf_read", path="lease.pdf", pages="1-2").content == (
        "[Page 1 of 2]\nThe rent is £950 a month.\n\n"
        "[Page 2 of 2]\nThe tenant’s notice\nperiod is two months."
    )


def test_page_900_is_read_without_loading_the_rest(tools, make, monkeypatch):
    make("big.pdf", [f"This is page {number}" for number in range(1, 1001)])
    loaded, get_page = [], pypdfium2.PdfDocument.get_page
    monkeypatch.setattr(
        pypdfium2.PdfDocument, "get_page", lambda pdf, i: loaded.append(i) or get_page(pdf, i)
    )

    data = tools.ok("pdf_read", path="big.pdf", pages=900)

    assert data["pages"] == [{"page": 900, "text": "This is page 900", "scanned": False}]
    assert loaded == [899]


@pytest.mark.parametrize(
    ("pages", "numbers"), [("", [1, 2, 3, 4]), ("3-", [3, 4]), ("4, 1-2", [1, 2, 4]), ("4-9", [4])]
)
def test_page_ranges(tools, make, pages, numbers):
    make("a.pdf", "abcd")
    read = tools.ok("pdf_read", path="a.pdf", pages=pages)["pages"]
    assert [page["page"] for page in read] == numbers


@pytest.mark.parametrize(
    ("pages", "says"), [("3", "from 1 to 2"), ("0", "no page 0"), ("2-1", "range"), ("iv", "range")]
)
def test_pages_that_are_not_there(tools, lease, pages, says):
    tools.fails("pdf_read", InvalidArguments, says, path="lease.pdf", pages=pages)


def test_paging_loses_nothing_even_within_a_long_page(tools, make):
    long = "\n".join(f"line {number} of a very long page" for number in range(1000))
    make("a.pdf", ["first", long, "last"])

    parts = [tools.ok("pdf_read", path="a.pdf")]
    while cursor := parts[-1]["next_cursor"]:
        parts.append(tools.ok("pdf_read", path="a.pdf", cursor=cursor))

    assert len(parts) == 3
    assert "".join(page["text"] for part in parts for page in part["pages"]) == f"first{long}last"


def test_search(tools, lease):
    assert tools.ok("pdf_search", path="lease.pdf", query="notice period")["matches"] == [
        {"page": 2, "count": 1, "excerpt": "The tenant’s notice period is two months."}
    ]


@pytest.mark.parametrize(
    ("query", "count"), [("TERMINATION", 1), ("well-known", 1), ("ada's", 1), ("(a)", 1), (".*", 0)]
)
def test_search_sees_through_typesetting(tools, make, query, count):
    make("a.pdf", ["(a) Ada’s early termi-\nnation of a well-\nknown lease"])
    assert len(tools.ok("pdf_search", path="a.pdf", query=query)["matches"]) == count


def test_search_pages_and_counts_what_it_could_not_read(tools, make):
    make("a.pdf", ["tea tea", SCAN, "milk", "tea"])
    first = tools.ok("pdf_search", path="a.pdf", query="tea", limit=1)
    rest = tools.ok("pdf_search", path="a.pdf", query="tea", limit=1, cursor=first["next_cursor"])
    assert (first["matches"][0]["count"], first["scanned_pages"]) == (2, 1)
    assert (rest["matches"][0]["page"], rest["next_cursor"]) == (4, None)


def test_a_scan_says_so_and_a_blank_page_is_not_one(tools, make):
    make("scan.pdf", [SCAN, SCAN])
    make("blank.pdf", [""])
    assert tools.ok("pdf_info", path="scan.pdf")["scanned"]
    assert "is scanned" in tools.call("pdf_read", path="scan.pdf").content
    tools.fails("pdf_search", InvalidArguments, "is scanned", path="scan.pdf", query="rent")
    assert not tools.ok("pdf_info", path="blank.pdf")["scanned"]


def test_view(tools, lease):
    [media] = tools.call("pdf_view", path="lease.pdf", page=1).media
    picture = Image.open(io.BytesIO(media.data))
    assert (media.mime_type, picture.height) == ("image/jpeg", 1500)
    assert picture.convert("L").getextrema()[0] < 100  # there is ink on it


def test_locked_and_damaged_files_say_so(tools, make):
    make("locked.pdf", ["secret"], encrypt="password")
    (tools.root / "page.pdf").write_text("<html></html>")
    tools.fails("pdf_read", PermissionDenied, "locked with a password", path="locked.pdf")
    tools.fails("pdf_info", InvalidArguments, "not a PDF", path="page.pdf")


def test_concurrent_calls(tools, make):
    make("a.pdf", [f"page {number}." for number in range(1, 41)])
    calls = [("pdf_search", {"path": "a.pdf", "query": f"page {n}."}) for n in range(1, 21)]
    found = [result.data["matches"][0]["page"] for result in tools.call_together(calls)]
    assert found == list(range(1, 21))
