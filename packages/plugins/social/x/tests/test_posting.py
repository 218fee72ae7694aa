import json

import httpx
import pytest

from pegboard import InvalidArguments, NotConfigured, OutcomeUnknown, PermissionDenied

LONG = " ".join(f"word{number}" for number in range(100))


def created(number):
    return httpx.Response(201, json={"data": {"id": str(number), "text": "…"}})


@pytest.fixture
def create(tools):
    tools.configure(token="fake-user-token", bearer_token="fake-app-key")
    return tools.http.post("/tweets").mock(side_effect=map(created, range(101, 131)))


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


def test_a_post_goes_with_the_users_token(tools, create):
    text = "The first swifts are back over the river. #birds"
    data = tools.ok("x_post", text=text)
    assert bodies(create) == [{"text": text}]
    assert create.calls.last.request.headers["authorization"] == "Bearer fake-user-token"
    assert data == {"posts": [{"id": "101", "url": "https://x.com/i/status/101"}]}


def test_the_apps_key_cannot_post(tools, create):
    tools.configure(token=None)
    tools.fails("x_post", NotConfigured, "pegboard login x", text="Hello")
    assert not create.called


def test_long_text_is_an_ordered_thread(tools, create):
    tools.ok("x_post", text=LONG, reply_to="https://x.com/ada/status/55?s=20")

    sent = bodies(create)
    assert "".join(body["text"] for body in sent) == LONG
    assert all(len(body["text"]) <= 280 for body in sent)
    assert [body["reply"]["in_reply_to_tweet_id"] for body in sent] == ["55", "101", "102"]


@pytest.mark.parametrize(
    "full",
    [
        "a" * 280,
        "e\u0301" * 280,
        "東" * 140,
        "👩‍👩‍👧‍👦" * 140,
        f"https://example.org/{'a' * 300} {'b' * 256}",
        f"a.io {'b' * 256}",
        f"@ada {'b' * 273}",
    ],
    ids=["latin", "accents", "kanji", "emoji", "link", "domain", "quiet handle"],
)
def test_text_is_weighed_as_x_weighs_it(tools, create, full):
    assert len(tools.ok("x_post", text=full)["posts"]) == 1
    assert len(tools.ok("x_post", text=f"{full}!")["posts"]) == 2


@pytest.mark.parametrize(
    ("failure", "error"),
    [
        (httpx.Response(403, json={"detail": "Duplicate content."}), PermissionDenied),
        (httpx.ReadTimeout("stalled"), OutcomeUnknown),
    ],
)
def test_a_failure_says_which_parts_were_sent(tools, create, failure, error):
    create.mock(side_effect=[created(101), failure])
    failed = tools.fails("x_post", error, "Part 2 of 3", text=LONG)
    assert (failed.details["parts_sent"], create.call_count) == (1, 2)
    assert "reply to 101" in failed.message


def test_markup_arrives_intact(tools, create):
    text = "**Ana** <ana@example.org> says 2 < 3 & more <!channel> https://example.org/@ana"
    tools.ok("x_post", text=text)
    assert bodies(create) == [{"text": text}]


def test_nobody_is_notified_unless_asked(tools, create):
    text = "@everyone RT@ada and/@grace ＠linus"
    tools.ok("x_post", text=text)
    tools.ok("x_post", text=text, ping=True)
    quiet, loud = (body["text"] for body in bodies(create))
    assert (quiet, loud) == ("@\u2060everyone RT@\u2060ada and/@\u2060grace ＠\u2060linus", text)


def test_a_reply_never_guesses_its_target(tools, create):
    tools.fails("x_post", InvalidArguments, text="Yes", reply_to="https://x.com/12345")
    assert not create.called
