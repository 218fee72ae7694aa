import subprocess
import sys

import pytest

from pegboard import InvalidArguments, NotConfigured

URL = "https://example.org/menu"


def test_every_tool_is_optional(tools):
    assert [tool.optional for tool in tools.manifest.tools] == [True] * 4


def test_playwright_is_not_imported_with_the_plugin():
    check = "import sys, pegboard_browser; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_without_playwright(tools, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    tools.fails("browser_read", NotConfigured, "pegboard-browser[playwright]", url=URL)


def test_without_chromium(tools, monkeypatch):
    monkeypatch.setenv("PATH", str(tools.root))
    tools.fails("browser_read", NotConfigured, "Chromium was not found", url=URL)


def test_a_wrong_chromium_path_is_not_passed_over(tools):
    tools.configure(chromium_path=str(tools.root / "chromium"))
    tools.fails("browser_screenshot", NotConfigured, "chromium_path", url=URL)


@pytest.mark.parametrize("prefix", ["", " ", "view-source:"])
def test_a_file_is_not_a_page(tools, prefix):
    tools.fails("browser_read", InvalidArguments, "web address", url=prefix + tools.root.as_uri())


@pytest.mark.parametrize(
    ("step", "says"),
    [({"action": "click"}, "role or css"), ({"action": "press", "css": "a"}, "needs a value")],
)
def test_steps_are_checked_before_any_is_taken(tools, step, says):
    tools.fails("browser_act", InvalidArguments, says, url=URL, steps=[step])
