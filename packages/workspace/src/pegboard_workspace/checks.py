"""What every plugin in this repository must clear, beyond `pegboard validate`."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from pegboard import Manifest
from pegboard.authoring.project import Project
from pegboard_host.scaffold.workspace import plugin_folders
from pegboard_host.validation import validate
from pegboard_workspace import generate

_PROOF_OF = {"real server": "test_integration.py", "recorded replies": "test_contract.py"}


def plugin_faults(folder: Path) -> Iterator[str]:
    report = validate(folder)
    for problem in report.errors + report.warnings:
        yield f"{problem.message} {problem.fix}"
    if not report.valid:
        return
    project = Project.at(folder)
    manifest = Manifest.read(project.manifest_path)
    if not any("def test_" in path.read_text("utf-8") for path in folder.glob("tests/test_*.py")):
        yield "It has no tests. Add some in tests/."
    if (proof := _PROOF_OF.get(manifest.evidence)) and not (folder / "tests" / proof).exists():
        yield f'Its evidence is "{manifest.evidence}", but it has no tests/{proof}.'
    if (folder.parent.name, folder.name) != (manifest.category, manifest.id):
        yield f"It belongs in packages/plugins/{manifest.category}/{manifest.id}."
    for spec in manifest.tools:
        if not spec.examples:
            yield f"{spec.name} has no example. Add `examples=`."
    for module in sorted(_imports(project.package)):
        top = module.partition(".")[0]
        if top.startswith("pegboard") and module != "pegboard" and top != project.package.name:
            yield f"It imports {module}. Of Pegboard, a plugin imports only `pegboard` itself."


def _imports(package: Path) -> set[str]:
    modules: set[str] = set()
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module)
    return modules


def main() -> int:
    folders = plugin_folders(Path())
    faults = [f"{folder}: {fault}" for folder in folders for fault in plugin_faults(folder)]
    faults += [f"{path} is stale. Run `{generate.COMMAND}`." for path in generate.stale(Path())]
    print("\n".join(faults) or f"{len(folders)} plugins are valid, and nothing is stale.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
