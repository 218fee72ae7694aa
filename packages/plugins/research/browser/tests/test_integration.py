"""The tools in real Chromium. Pages come from respx, through the same path as the real web."""

import struct

import httpx
import pytest

from pegboard import InvalidArguments, NotFound, OutcomeUnknown, UpstreamError

pytestmark = pytest.mark.integration

MENU, BOOK = "https://example.org/menu", "https://example.org/book"
MENU_PAGE = """<title>Menu</title><h1>Today</h1><p id="dish"></p><script>
fetch("/dish").then(reply => reply.text()).then(text => { dish.textContent = text })</script>"""
BOOK_PAGE = """<title>Book</title><form method="post">
<label>Name <input name="name"></label>
<label>Seats <select name="seats"><option>2<option>4</select></label>
<label><input type="checkbox" name="outside"> Outside</label>
<button>Book a table</button></form><a href="/menu" target="_blank">Menu</a>"""
FILL = {"action": "fill", "role": "textbox", "name": "Name", "value": "Ada"}
SUBMIT = {"action": "click", "role": "button", "name": "Book a table"}


@pytest.fixture(autouse=True)
def booking(tools):
    tools.http.get(MENU).respond(html=MENU_PAGE)
    tools.http.get("https://example.org/dish").respond(text="Żurek with rye bread")
    tools.http.get(BOOK).respond(html=BOOK_PAGE, headers={"set-cookie": "visit=1"})
    tools.http.get("https://example.org/booked").respond(html="<title>Booked</title>See you at 7.")
    tools.http.get("https://example.org/favicon.ico").respond(404)
    return tools.http.post(BOOK).respond(303, headers={"location": "/booked"})


def size_of(png):
    assert png.startswith(b"\x89PNG")
    return struct.unpack(">II", png[16:24])


def test_scripts_run(tools):
    assert tools.ok("browser_read", url=MENU) == {
        "url": MENU,
        "title": "Menu",
        "status": 200,
        "blocked": [],
        "text": "Today\n\nŻurek with rye bread",
        "next_cursor": None,
    }


def test_a_bare_address_may_hold_another(tools):
    assert tools.ok("browser_read", url=f"example.org/menu?from={BOOK}")["title"] == "Menu"


def test_a_long_outline_is_paged_from_one_copy(tools):
    route = tools.http.get(MENU).respond(404, html="<button>Order the soup</button>" * 600)
    first = tools.ok("browser_read", url=MENU, format="outline")
    second = tools.ok("browser_read", url=MENU, format="outline", cursor=first["next_cursor"])
    assert (first["text"] + second["text"]).count('- button "Order the soup"') == 600
    assert (first["status"], route.call_count) == (404, 1)


def test_screenshot(tools):
    result = tools.call("browser_screenshot", url=MENU)
    [picture] = result.media
    assert (picture.mime_type, size_of(picture.data)) == ("image/png", (1280, 720))
    assert result.data["title"] == "Menu"


def test_a_saved_screenshot_never_overwrites(tools):
    (tools.root / "menu.png").write_text("mine")
    result = tools.call("browser_save_screenshot", url=MENU, path="menu.png")
    assert result.data["path"].endswith("menu-2.png")
    assert (tools.root / "menu-2.png").read_bytes() == result.media[0].data
    assert (tools.root / "menu.png").read_text() == "mine"


def test_a_form_is_sent_once_with_its_cookie(tools, booking):
    data = tools.ok("browser_act", url=BOOK, steps=[FILL, SUBMIT])
    [call] = booking.calls
    assert (call.request.content, call.request.headers["cookie"]) == (
        b"name=Ada&seats=2",
        "visit=1",
    )
    assert (data["url"], data["text"]) == ("https://example.org/booked", "See you at 7.")


def test_a_send_with_no_answer_is_not_repeated(tools, booking):
    booking.mock(side_effect=httpx.ReadTimeout("stalled"))
    steps = [
        {"action": "select", "role": "combobox", "value": "4"},
        {"action": "check", "css": "[name=outside]"},
        {"action": "press", "role": "textbox", "value": "Enter"},
    ]
    tools.fails("browser_act", OutcomeUnknown, "2 of 3 steps", url=BOOK, steps=steps)
    assert [call.request.content for call in booking.calls] == [b"name=&seats=4&outside=on"]


def test_a_form_whose_next_page_fails_was_still_sent(tools, booking):
    tools.http.get("https://example.org/booked").mock(side_effect=httpx.ConnectError("down"))
    tools.fails("browser_act", UpstreamError, "1 of 1 steps", url=BOOK, steps=[SUBMIT])
    assert booking.call_count == 1


def test_a_step_never_guesses(tools, booking):
    steps = [{"action": "click", "css": "input"}, SUBMIT]
    tools.fails("browser_act", InvalidArguments, "2 elements match", url=BOOK, steps=steps)
    assert not booking.called


def test_steps_go_on_in_a_new_tab(tools, monkeypatch):
    monkeypatch.setattr("pegboard_browser.steps.WAIT_MILLISECONDS", 2000)
    steps = [
        {"action": "click", "role": "link", "name": "Menu"},
        {"action": "wait_for", "role": "heading", "name": "Today"},
        SUBMIT,
    ]
    tools.fails("browser_act", NotFound, "2 of 3 steps", url=BOOK, steps=steps)


def test_a_download_is_not_a_page(tools):
    tools.http.get(MENU).respond(text="soup", headers={"content-disposition": "attachment"})
    tools.fails("browser_read", UpstreamError, "Download", url=MENU)
