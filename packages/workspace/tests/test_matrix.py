import json
import subprocess
import sys

import pytest

from pegboard_workspace.matrix import affected, packages


@pytest.fixture
def hit(root):
    def names(*changed):
        return {name.removeprefix("pegboard-") for name in affected(packages(root), changed)}

    return names


def test_a_plugin_brings_its_dependants(hit):
    assert hit("packages/plugins/prices/fx/README.md") == {"fx", "workspace"}
    assert hit("packages/plugins/prices/exchange/tests/x.py") == {"exchange", "quant", "workspace"}
    assert hit("packages/plugins/weather/weather/x.py") == {"weather", "nws", "host", "workspace"}


def test_a_folder_whose_name_starts_like_another(hit):
    assert "x" not in hit("packages/plugins/social/mastodon/x")
    assert "dex" not in hit("packages/plugins/defi/defillama/x")


@pytest.mark.parametrize(
    "path",
    ["packages/sdk/x.py", "pyproject.toml", ".ci/pins.txt", "packages/plugins/old/gone/x.py"],
)
def test_shared_and_deleted_files_select_everything(hit, root, path):
    assert len(hit(path)) == len(packages(root)) > 60


def test_docs_select_only_their_tests_and_no_change_nothing(hit):
    assert (hit("docs/limits.md"), hit()) == ({"workspace"}, set())


def test_the_script_reads_a_move_from_git_with_nothing_installed(clone, sh):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    sh(
        "git",
        "mv",
        "prices/fx/tests/test_fx.py",
        "media/books/tests",
        cwd=clone / "packages/plugins",
    )
    sh("git", *author, "commit", "-qm", "Move", cwd=clone)
    script = "packages/workspace/src/pegboard_workspace/matrix.py"
    names = json.loads(sh(sys.executable, "-S", "-P", script, "HEAD~1", cwd=clone))
    assert names == ["pegboard-books", "pegboard-fx", "pegboard-workspace"]


@pytest.mark.integration
def test_the_workflows_pass_actionlint(root, servers):
    subprocess.run([servers.program("actionlint")], cwd=root, check=True)
