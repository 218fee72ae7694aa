import json

import pytest

from pegboard import NotConfigured, NotFound, PermissionDenied, RateLimitExceeded
from pegboard.testing import FAKE_KEY

DEEPL = "https://api-free.deepl.com"
LIBRE = "https://translate.example.org"
LANGUAGES = [
    {"lang": code, "name": name, "usable_as_source": source, "usable_as_target": target}
    for code, name, source, target in [
        ("de", "German", True, True),
        ("en", "English", True, False),
        ("en-GB", "English (British)", False, True),
        ("en-US", "English (American)", False, True),
        ("zh", "Chinese", True, True),
    ]
]


@pytest.fixture
def deepl(tools):
    tools.configure(deepl_key=FAKE_KEY)
    tools.http.get(f"{DEEPL}/v3/languages?resource=translate_text").respond(json=LANGUAGES)
    row = {"text": "Wo ist der Bahnhof?", "detected_source_language": "EN"}
    return tools.http.post(f"{DEEPL}/v2/translate").respond(json={"translations": [row]})


@pytest.fixture
def libre(tools):
    tools.configure(libretranslate_url=f"{LIBRE}/", libretranslate_key=FAKE_KEY)
    tools.http.get(f"{LIBRE}/languages").respond(
        json=[
            {"code": "en", "name": "English", "targets": ["pl"]},
            {"code": "pl", "name": "Polish", "targets": []},
        ]
    )
    return tools.http.post(f"{LIBRE}/translate")


def test_deepl(tools, deepl):
    data = tools.ok("translate_text", text="Where is the station?", target="German")

    request = deepl.calls.last.request
    assert request.headers["authorization"] == f"DeepL-Auth-Key {FAKE_KEY}"
    assert json.loads(request.content) == {"text": ["Where is the station?"], "target_lang": "DE"}
    assert data == {
        "text": "Wo ist der Bahnhof?",
        "source": "en",
        "target": "de",
        "other_targets": [],
        "service": "DeepL",
    }


@pytest.mark.parametrize(
    ("target", "chosen", "others"),
    [("english", "en-GB", ["en-US"]), ("EN", "en-GB", ["en-US"]), ("en_us", "en-US", [])],
)
def test_variants(tools, deepl, target, chosen, others):
    data = tools.ok("translate_text", text="Hallo", target=target, source="de", formality="formal")

    assert json.loads(deepl.calls.last.request.content) == {
        "text": ["Hallo"],
        "source_lang": "DE",
        "target_lang": chosen.upper(),
        "formality": "prefer_more",
    }
    assert (data["target"], data["other_targets"]) == (chosen, others)


@pytest.mark.parametrize(("target", "says"), [("hi", "translate_languages"), ("Germn", "German")])
def test_an_unknown_language_is_not_guessed(tools, deepl, target, says):
    tools.fails("translate_text", NotFound, says, text="Hello", target=target)
    assert not deepl.called


@pytest.mark.parametrize(
    ("status", "error", "says"),
    [(403, NotConfigured, "deepl_url"), (456, RateLimitExceeded, "used up")],
)
def test_deepl_errors(tools, deepl, status, error, says):
    deepl.respond(status, json={"message": "Refused"})
    tools.fails("translate_text", error, says, text="Hello", target="de")


def test_languages_with_a_paid_key(tools):
    tools.configure(deepl_key=FAKE_KEY, deepl_url="https://api.deepl.com")
    route = tools.http.get("https://api.deepl.com/v3/languages").respond(json=LANGUAGES)

    languages = tools.ok("translate_languages")["languages"]

    assert FAKE_KEY in route.calls.last.request.headers["authorization"]
    assert languages[1] == {"code": "en", "name": "English", "source": True, "target": False}


def test_libretranslate(tools, libre):
    libre.respond(json={"translatedText": "Łódź <3", "detectedLanguage": {"language": "en"}})

    data = tools.ok("translate_text", text="Boat <3", target="Polish")

    assert json.loads(libre.calls.last.request.content) == {
        "q": "Boat <3",
        "source": "auto",
        "target": "pl",
        "format": "text",
        "api_key": FAKE_KEY,
    }
    assert (data["text"], data["source"], data["service"]) == ("Łódź <3", "en", "LibreTranslate")


def test_libretranslate_errors(tools, libre):
    libre.respond(403, json={"error": "Invalid API key"})
    tools.fails("translate_text", PermissionDenied, "Invalid API key", text="Boat", target="pl")
    tools.fails("translate_text", NotFound, text="Łódź", target="en")


def test_a_service_is_needed(tools):
    tools.fails("translate_languages", NotConfigured, "deepl_key or libretranslate_url")
