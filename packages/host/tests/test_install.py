import json
import subprocess

import httpx
import pytest

from pegboard_host.sandbox.confine import is_available

pytestmark = pytest.mark.skipif(not is_available(), reason="needs Landlock and libseccomp")

CODE = '''
    plugin = Plugin("{id}", storage="1KB", {options})

    @plugin.tool(name="{tool}", effect="read")
    async def count(ctx) -> int:
        """Count the calls so far."""
        await ctx.storage.set("n", total := await ctx.storage.get("n", 0) + {step})
        return total
'''


@pytest.fixture
def counter(pegboard):
    def project(id="counter", options="", tool="counter_count", step=1, **more):
        return pegboard.project(
            id, CODE.format(id=id, options=options, tool=tool, step=step), **more
        )

    return project


def count(pegboard):
    return int(pegboard("call", "counter_count").stdout)


def test_nothing_runs_or_stays_before_the_user_agrees(pegboard, counter):
    folder = counter(options='network=["a.example"], uses=["files_read", "telegram_send"]')
    marker, module = pegboard.folder / "ran", folder / "src/pegboard_counter/__init__.py"
    module.write_text(f"open({str(marker)!r}, 'w')\n")

    said = pegboard("install", folder, status=1).stdout

    for right in (
        "Connects to a.example",
        "Stores up to 1KB",
        "Through files_read (read): reads files in the folders that you grant",
        "Through telegram_send (write): has your token sent to api.telegram.org",
    ):
        assert right in said
    assert [
        path.name for path in (pegboard.home / "plugins").iterdir() if path.name != ".lock"
    ] == []
    pegboard("install", folder, "--yes")
    assert "fails to import" in pegboard("call", "counter_count", status=1).stderr
    assert not marker.exists()


def test_updates_ask_only_when_wider_and_data_outlives_an_uninstall(pegboard, counter):
    pegboard("install", counter(), "--yes")
    assert count(pegboard) == 1
    pegboard("install", counter(step=10, version="0.2.0"))
    assert count(pegboard) == 11

    wider = counter(options='files="read"', step=100, version="0.3.0")
    assert (
        "more than you agreed to:\n  - Reads files" in pegboard("install", wider, status=1).stdout
    )
    assert count(pegboard) == 21

    pegboard("uninstall", "counter")
    assert not list((pegboard.home / "plugins").glob("env-*"))
    pegboard("call", "counter_count", status=1)
    pegboard("install", wider, "--yes")
    assert count(pegboard) == 121
    pegboard("uninstall", "counter", "--delete-data")
    pegboard("install", wider, "--yes")
    assert count(pegboard) == 100


def test_a_failed_update_leaves_the_old_version(pegboard, counter, servers):
    pegboard("install", counter(), "--yes")
    pegboard.env["UV_DEFAULT_INDEX"] = servers.http(lambda request: httpx.Response(404))
    broken = counter(step=10, version="0.2.0", dependencies=["a-library-that-is-not-there"])
    assert "nothing was changed" in pegboard("install", broken, "--yes", status=1).stderr
    assert count(pegboard) == 1
    assert len(list((pegboard.home / "plugins").glob("env-*"))) == 1


@pytest.mark.parametrize(
    ("project", "says"),
    [
        ({"id": "weather", "tool": "weather_count"}, "already have a plugin"),
        ({"tool": "files_read"}, "files already has a tool files_read"),
        ({"options": "sockets=True"}, "--trust"),
    ],
)
def test_refusals(pegboard, counter, project, says):
    assert says in pegboard("install", counter(**project), "--yes", status=1).stderr


def test_trust_lets_a_plugin_with_sockets_run_unconfined(pegboard, counter):
    said = pegboard("install", counter(options="sockets=True"), "--yes", "--trust").stdout
    assert "OUTSIDE THE SANDBOX" in said
    assert count(pegboard) == 1


@pytest.mark.parametrize("trick", ["backend", "link", "readme"])
def test_a_source_tree_that_could_do_more_than_copy_needs_trust(pegboard, counter, trick):
    folder, marker = counter(), pegboard.folder / "ran"
    pyproject = folder / "pyproject.toml"
    (folder / "own.py").write_text(f"open({str(marker)!r}, 'w')")
    changes = {
        "backend": ('backend = "uv_build"', 'backend = "own"\nbackend-path = ["."]'),
        "readme": ("dependencies", 'readme = "../notes.md"\ndependencies'),
    }
    if trick == "link":
        (folder / "src/pegboard_counter/data").symlink_to(pegboard.user)
    else:
        pyproject.write_text(pyproject.read_text().replace(*changes[trick]))
    assert "--trust" in pegboard("install", folder, "--yes", status=1).stderr
    assert not marker.exists()


def test_the_manifest_that_was_agreed_to_is_the_one_enforced(pegboard, counter):
    pegboard("install", counter(), "--yes")
    [packaged] = (pegboard.home / "plugins").glob("env-*/plugin/pegboard_counter/pegboard.json")
    packaged.write_text(packaged.read_text().replace('"1KB"', '"1GB"'))
    assert pegboard.json("inspect", "counter")["permissions"]["storage"] == "1KB"


def test_from_git(pegboard, counter):
    counter()
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add"], ["tag", "v1"]):
        subprocess.run([*git, *step], cwd=pegboard.folder, check=True)
    pegboard("install", f"git+{pegboard.folder.as_uri()}@v1#subdirectory=counter", "--yes")
    assert count(pegboard) == 1


def test_a_dry_run_catches_secrets_size_and_known_flaws(pegboard, counter, servers):
    from pegboard import InvalidArguments
    from pegboard_host.publishing import audit

    folder = counter()
    assert "loads in the sandbox" in pegboard("publish", folder, "--dry-run").stdout
    for name, size, says in (
        (".env", 1, "may be secret"),
        ("model.bin", 11_000_000, "over the limit"),
    ):
        (extra := folder / "src/pegboard_counter" / name).write_bytes(b"0" * size)
        assert says in pegboard("publish", folder, "--dry-run", status=1).stderr
        extra.unlink()

    def osv(request):
        queries = json.loads(request.content)["queries"]
        flawed = ({"vulns": [{"id": "GHSA-1"}]} if q["version"] == "1.0" else {} for q in queries)
        return httpx.Response(200, json={"results": list(flawed)})

    with pytest.raises(InvalidArguments, match=r"\(old 1.0: GHSA-1\)"):
        audit("new==2.0 \\\n    --hash=sha256:0\nold==1.0\n", servers.http(osv))


@pytest.mark.integration
def test_from_new_to_uninstall_through_an_index_and_the_registry(pegboard, servers):
    port, wheels = servers.free_port(), servers.folder()
    options = ["-i", "127.0.0.1", "-p", port, "--disable-fallback", "-a", ".", "-P", "."]
    servers.start(["pypi-server", "run", *options, wheels], port)
    pegboard.env |= {
        "UV_PUBLISH_TOKEN": "unused",
        "PEGBOARD_REGISTRY": "registry",
        "UV_NO_CACHE": "1",
    }
    index = f"http://127.0.0.1:{port}/simple"
    publish = ("publish", "pegboard-tides", "--owner", "ada", "--index", index)
    reply = {"items": [{"id": 1, "name": "Brest"}]}
    pegboard.configure(
        plugins={"tides": {"base_url": servers.http(lambda r: httpx.Response(200, json=reply))}}
    )

    pegboard("new", "tides")
    pegboard(*publish)
    pegboard("install", "hub:ada/tides", "--yes")
    assert "Brest" in pegboard("call", "tides_search", "query=b").stdout

    folder = pegboard.folder / "pegboard-tides"
    for name, old, new in [
        ("pyproject.toml", "0.1.0", "0.2.0"),
        ("src/pegboard_tides/__init__.py", "icon=", 'files="read", icon='),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    pegboard("build", folder)
    pegboard(*publish)
    assert "Reads files" in pegboard("install", "hub:ada/tides", status=1).stdout

    [wheel] = wheels.glob("*0.2.0*")
    genuine = wheel.read_bytes()
    wheel.write_bytes(genuine[:-2] + b"\1\0!")  # the same archive, with a comment
    assert "ash mismatch" in pegboard("install", "hub:ada/tides", "--yes", status=1).stderr
    assert pegboard.json("inspect", "tides")["version"] == "0.1.0"
    wheel.write_bytes(genuine)
    pegboard("install", "hub:ada/tides", "--yes")
    assert pegboard.json("inspect", "tides")["version"] == "0.2.0"

    pegboard("uninstall", "tides")
    pegboard("install", "pegboard-tides==0.2.0", "--index", index, "--yes")
    wheel.write_bytes(genuine[:-2] + b"\1\0!")
    assert (
        "hash"
        in pegboard("install", "pegboard-tides>0", "--index", index, "--yes", status=1).stderr
    )
    pegboard("uninstall", "tides")
    pegboard("call", "tides_search", "query=b", status=1)


@pytest.mark.integration
def test_a_dependency_is_installed_as_a_wheel_and_pinned(pegboard):
    code = """
        plugin = Plugin("roman")
        @plugin.tool
        def roman_ten() -> str:
            import roman
            return roman.toRoman(10)
    """
    pegboard("install", pegboard.project("roman", code, dependencies=["roman"]), "--yes")
    assert pegboard("call", "roman_ten").stdout == "X\n"
    assert (
        "--hash=sha256:"
        in json.loads((pegboard.home / "plugins/roman.json").read_text())["libraries"]
    )
