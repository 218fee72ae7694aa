"""The site: the manual in docs/, the reference from the code, and the catalogue, on Zensical."""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

import pegboard
from pegboard.core.manifest import CATEGORIES, Json
from pegboard_host import wording
from pegboard_host.cli import make_app
from pegboard_host.installing import registry

_HERE = Path(__file__).parent
EVIDENCE = {
    "real server": "Tested against the real server program",
    "recorded replies": "Tested against replies recorded from the service",
    "vendor spec": "Written from the vendor's specification",
    "docs only": "Written from documentation and other clients",
    "local": "Uses no service of its own",
}
_FURTHER_API = (
    *("pegboard.authoring.tool.ToolOptions", "pegboard.authoring.auth.KeyOptions"),
    *("pegboard.capabilities.http.Http", "pegboard.capabilities.http.RequestOptions"),
    *("pegboard.capabilities.files.Files", "pegboard.capabilities.storage.Storage"),
    *("pegboard.runtime.approvals.Approvals", "pegboard.testing.kit.Tools"),
    *("pegboard.testing.kit.Case", "pegboard.testing.servers.Servers"),
)


def build_site(root: Path, plugins: list[Json], target: Path) -> None:
    pages = {
        "reference/commands.md": make_app().generate_docs(),
        "reference/python.md": _python_reference(),
        "catalogue.json": json.dumps(plugins, ensure_ascii=False),
        "registry.json": registry.as_json(registry.read_folder(root / "registry")),
        **_catalogue_pages(plugins),
    }
    with tempfile.TemporaryDirectory() as scratch:
        docs = Path(shutil.copytree(root / "docs", Path(scratch, "docs")))
        shutil.copytree(_HERE / "assets", docs / "assets", dirs_exist_ok=True)
        shutil.copy(_HERE / "zensical.toml", scratch)
        for name, text in pages.items():
            (docs / name).parent.mkdir(exist_ok=True)
            (docs / name).write_text(text, "utf-8")
        subprocess.run(
            [sys.executable, "-m", "zensical", "build", "--strict"], cwd=scratch, check=True
        )
        shutil.rmtree(target, ignore_errors=True)
        shutil.move(Path(scratch, "site"), target)


def _python_reference() -> str:
    stub = Path(pegboard.__file__).with_suffix(".pyi").read_text("utf-8")
    imports = [line.split() for line in stub.splitlines() if line.startswith("from ")]
    public = sorted(imports, key=lambda words: (words[3] not in ("Plugin", "Board"), words[1]))
    names = [*(f"pegboard{words[1]}.{words[3]}" for words in public), *_FURTHER_API]
    intro = "Import these from `pegboard`. The last few are what `ctx`, a board and the tests give."
    return "\n\n".join(["# Python reference", intro, *(f"::: {name}" for name in names)])


def _catalogue_pages(plugins: list[Json]) -> dict[str, str]:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    markdown = MarkdownIt("js-default")  # which escapes HTML and refuses script addresses
    templates.globals |= {
        "evidence": EVIDENCE,
        "parameters": wording.parameters,
        "command": _command,
    }
    templates.filters["markdown"] = lambda text: Markup(markdown.render(text))
    templates.filters["pretty"] = lambda data: json.dumps(data, indent=2, ensure_ascii=False)

    def page(title: str, template: str, **values: Any) -> str:
        front = json.dumps({"title": str(Markup.escape(title)), "hide": ["navigation", "toc"]})
        return f"---\n{front}\n---\n\n{templates.get_template(template).render(values)}\n"

    used = [name for name in CATEGORIES if any(plugin["category"] == name for plugin in plugins)]
    return {
        "index.md": page("Plugins", "catalogue.html", plugins=plugins, categories=used),
        **{f"plugins/{p['id']}.md": page(p["title"], "plugin.html", plugin=p) for p in plugins},
    }


def _command(tool: str, arguments: Json) -> str:
    pairs = (
        f"{n}={shlex.quote(v if isinstance(v, str) else json.dumps(v))}"
        for n, v in arguments.items()
    )
    return " ".join(["pegboard call", tool, *pairs])
