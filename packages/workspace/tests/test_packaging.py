"""Each way to install runs a tool outside the checkout, and asks no index for our names."""

import sys

import httpx
import pytest

from pegboard_host.sandbox.confine import is_available
from pegboard_workspace.wheels import build_wheels

pytestmark = pytest.mark.integration

CALL = ("call", "time_now", "zone=Tokyo")


@pytest.fixture
def outside(tmp_path, sh, servers):
    """Runs a command beside an empty index that both installers ask about every name."""
    asked = []
    spy = servers.http(lambda request: asked.append(request.url.path) or httpx.Response(404))
    indexes = {"UV_INDEX": spy, "PIP_EXTRA_INDEX_URL": spy, "UV_COMPILE_BYTECODE": 0}
    tools = {"UV_TOOL_DIR": tmp_path / "tools", "UV_TOOL_BIN_DIR": tmp_path / "bin"}

    def run(*command, cwd=tmp_path, **more):
        return sh(*command, cwd=cwd, UV_PYTHON=sys._base_executable, **indexes, **tools, **more)

    yield run
    assert "/pydantic/" in asked
    assert [path for path in asked if "pegboard" in path] == []


@pytest.fixture(scope="module")
def wheels(clone, tmp_path_factory):
    return {
        path.name.split("-")[0]: path
        for path in build_wheels(clone, tmp_path_factory.mktemp("dist"))
    }


def scaffold_passes_its_tests(outside, tmp_path, pegboard):
    outside(pegboard, "new", "tides")
    assert "2 passed" in outside("uv", "run", "pytest", cwd=tmp_path / "pegboard-tides")


def test_uv_tool_install_from_git(outside, clone, tmp_path):
    outside("uv", "tool", "install", f"git+{clone.as_uri()}")
    assert "Asia/Tokyo" in outside(tmp_path / "bin/pegboard", *CALL)
    assert len(outside(tmp_path / "bin/pegboard", "list").splitlines()) >= 60
    scaffold_passes_its_tests(outside, tmp_path, tmp_path / "bin/pegboard")


def test_pip_install_from_git(outside, clone, tmp_path):
    outside(sys._base_executable, "-m", "venv", "env")
    outside(tmp_path / "env/bin/pip", "install", "--no-compile", f"git+{clone.as_uri()}")
    assert "Asia/Tokyo" in outside(tmp_path / "env/bin/pegboard", *CALL)
    scaffold_passes_its_tests(outside, tmp_path, tmp_path / "env/bin/pegboard")


def test_the_wheels(outside, wheels, tmp_path):
    assert "pegboard_workspace" not in wheels
    outside("uv", "venv")
    outside("uv", "pip", "install", "-p", ".venv", *wheels.values())
    assert "Asia/Tokyo" in outside(tmp_path / ".venv/bin/pegboard", *CALL)
    scaffold_passes_its_tests(outside, tmp_path, tmp_path / ".venv/bin/pegboard")


def test_the_sdk_with_one_plugin(outside, clone, tmp_path):
    outside("uv", "venv")
    plugin = f"git+{clone.as_uri()}#subdirectory=packages/plugins/productivity/time"
    outside("uv", "pip", "install", "-p", ".venv", plugin)
    code = (
        "from pegboard import Board; print(Board().call_sync('time_now', {'zone': 'Tokyo'}).data)"
    )
    assert "Asia/Tokyo" in outside(tmp_path / ".venv/bin/python", "-c", code)
    assert not (tmp_path / ".venv/bin/pegboard").exists()


def test_weather_and_files_as_strangers_answer_as_they_do_in_process(
    outside, wheels, tmp_path, servers, pegboard_home
):
    assert is_available()
    outside("uv", "venv")
    outside("uv", "pip", "install", "-p", ".venv", wheels["pegboard_sdk"], wheels["pegboard_host"])
    sandboxed, in_process = (
        [tmp_path / ".venv/bin/pegboard"],
        [sys.executable, "-m", "pegboard_host"],
    )
    for name in ("weather", "files"):
        outside(*sandboxed, "install", wheels[f"pegboard_{name}"], "--yes")

    def open_meteo(request):
        if "search" in request.url.path:
            place = {"name": "London", "latitude": 51.5, "longitude": -0.1, "country_code": "GB"}
            return httpx.Response(200, json={"results": [place]})
        daily = {name: [3] for name in request.url.params["daily"].split(",")}
        daily |= {"time": ["2026-10-01"], "sunrise": ["2026-10-01T07:00"], "sunset": [None]}
        return httpx.Response(
            200, json={"timezone": "GMT", "utc_offset_seconds": 0, "daily": daily}
        )

    (pegboard_home / "config.toml").write_text(
        f'plugins.weather.base_url = "{servers.http(open_meteo)}"'
    )
    calls = [
        ["weather_forecast", "location=London, United Kingdom", "days=1"],
        ["files_edit", "path=a.txt", "old=£5", "new=£6", "--yes"],
        ["files_read", "path=a.txt"],
        ["files_search", "pattern=cost"],
    ]
    answers = []
    for number, pegboard in enumerate((sandboxed, in_process)):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "a.txt").write_bytes("cost £5\r\n".encode("cp1252"))
        answers.append([outside(*pegboard, "call", *call, cwd=folder) for call in calls])
        answers[-1] += [outside(*pegboard, "call", "files_read", "path=.env", cwd=folder, status=1)]
    assert answers[0] == answers[1]
    assert "cost £6" in answers[0][3]
