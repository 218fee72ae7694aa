import json
import sys

import pytest
from playwright.sync_api import expect

from pegboard_workspace import catalogue
from pegboard_workspace.site import build_site

pytestmark = pytest.mark.integration

MARKUP = '</div></pre>\n\n<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


@pytest.fixture(scope="module")
def site(root, servers):
    folder, port = servers.folder(), servers.free_port()
    catalogue.collect_examples(root, folder / "examples", "packages/plugins/prices/fx")
    plugins = catalogue.plugins(root, folder / "examples")
    fx = next(plugin for plugin in plugins if plugin["id"] == "fx")
    tool = fx["tools"][0] | {
        "description": MARKUP,
        "example": {"arguments": {"a": MARKUP}, "data": MARKUP},
    }
    texts = dict.fromkeys(("title", "summary", "icon"), MARKUP)
    readme = f"{MARKUP}\n\n[link](javascript:window.ran=1)"
    odd = fx | texts | {"id": "odd", "readme": readme, "keywords": [MARKUP], "tools": [tool]}
    build_site(root, [*plugins, odd], folder / "site")
    serve = ["-m", "http.server", "--bind", "127.0.0.1", "--directory", folder / "site", port]
    servers.start([sys.executable, *serve], port)
    return f"http://127.0.0.1:{port}"


@pytest.fixture
def page(browser, site):
    context = browser.new_context(base_url=site)
    yield context.new_page()
    context.close()


def test_search_and_filters_are_kept_in_the_address(page):
    page.goto("/")
    cards = page.locator(".pb-card:visible strong")
    assert cards.count() > 60

    page.get_by_label("Search plugins").fill("umbrel")
    expect(cards.filter(has_text="Weather").first).to_be_visible()
    expect(cards.filter(has_text="Slack")).to_have_count(0)
    page.get_by_label("Search plugins").fill("")
    page.locator(".pb-chips").get_by_text("messaging").click()
    for name, value in {"Key": "no", "Effect": "yes", "Evidence": "real server"}.items():
        page.get_by_label(name, exact=True).select_option(value)

    assert page.url.endswith("?category=messaging&key=no&writes=yes&evidence=real+server")
    page.reload()
    expect(cards).to_have_text(["ntfy"])


def test_a_plugins_page_and_the_json(page):
    page.goto("/")
    page.locator('a[href="plugins/fx/"]').click()
    for text in ("Connects to api.frankfurter.dev", "Recorded replies.", '"converted": "125"'):
        expect(page.get_by_text(text).first).to_be_visible()
    data = {
        plugin["id"]: plugin for plugin in json.loads(page.request.get("/catalogue.json").text())
    }
    assert data["fx"]["tools"][0]["example"]["data"]["converted"] == "125"
    assert isinstance(page.request.get("/registry.json").json(), list)


@pytest.mark.parametrize("path", ["/", "/plugins/odd/"])
def test_plugin_text_is_escaped(page, path):
    page.goto(path)
    expect(page.locator(".pb").get_by_text("<script>window.ran=1</script>").first).to_be_visible()
    assert page.locator('img[src$="x"], a[href^="javascript"]').count() == 0
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    "path", ["/?q=a&key=no", "/plugins/email/", "/reference/python/", "/limits/"]
)
def test_it_fits_a_phone_and_loads_nothing_from_elsewhere(page, site, path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(path)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert [url for url in requests if not url.startswith((site, "blob:", "data:"))] == []
