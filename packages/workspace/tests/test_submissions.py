from dataclasses import replace

import httpx
import pytest

from pegboard import Manifest
from pegboard.core.manifest import Permissions
from pegboard_host.installing.registry import Entry
from pegboard_workspace import submissions

MANIFEST = Manifest("tides", permissions=Permissions(network=["a.example", "b.example"]))


def entry(network=("a.example", "b.example"), **changes):
    manifest = replace(MANIFEST, permissions=Permissions(network=list(network)))
    fields = {"owner": "ada", "id": "tides", "distribution": "tides", "version": "2", "index": None}
    return Entry(**fields | changes, sha256="0" * 64, manifest=manifest.to_json())


@pytest.mark.parametrize(
    ("old", "new", "author", "status", "says"),
    [
        (entry(version="1"), entry(), "Ada", 0, "It passes"),
        (entry(version="1"), entry(["a.example"]), "ada", 0, "It passes"),
        (None, entry(), "ada", 3, "first listing"),
        (entry(), None, "ada", 3, "removed"),
        (entry(version="1"), entry(["*"]), "ada", 3, "any public website"),
        (entry(version="1"), entry(), "bo", 3, "not its owner"),
        (entry(version="1"), entry(distribution="other"), "ada", 3, "another place"),
        (entry(version="3"), entry(), "ada", 3, "not a later one"),
    ],
)
def test_who_must_look(tmp_path, monkeypatch, capsys, old, new, author, status, says):
    verified = []
    monkeypatch.setattr(submissions, "verify", verified.append)
    for name, item in {"old": old, "new": new}.items():
        (tmp_path / name).mkdir()
        if item:
            item.write(tmp_path / name)
    assert submissions.main(str(tmp_path / "old"), str(tmp_path / "new"), author) == status
    assert says in capsys.readouterr().out
    assert verified == [new] * bool(new)


def test_an_entry_whose_wheel_cannot_be_had_is_refused(tmp_path, servers, monkeypatch, capsys):
    monkeypatch.setenv("UV_DEFAULT_INDEX", servers.http(lambda request: httpx.Response(404)))
    entry().write(tmp_path)
    assert submissions.main(str(tmp_path / "none"), str(tmp_path), "ada") == 1
    assert "Refused" in capsys.readouterr().out
