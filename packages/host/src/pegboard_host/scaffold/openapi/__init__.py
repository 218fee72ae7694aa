"""A plugin written from an OpenAPI (3.x) or Swagger (2.0) file."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pegboard import ConfigError
from pegboard_host.scaffold.openapi.spec import Spec
from pegboard_host.scaffold.openapi.writer import Writer
from pegboard_host.scaffold.project import Draft, title_of


def draft_from_spec(
    id: str, category: str, path: Path, wanted: Sequence[str], base_url: str | None
) -> Draft:
    try:
        spec = Spec.read(path, base_url)
        writer = Writer(id, category, spec, spec.choose(wanted))
        files = {name: _tidy(code) for name, code in writer.files().items()}
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ConfigError(f"{path} is not a valid OpenAPI file ({error!r}). Check it.") from None
    summary = f"Tools for the {title_of(id)} API."
    setup = f"Run `pegboard login {id}` to give it a key." if writer.auth else "It needs no key."
    return Draft(summary, f"{summary} {setup}\n\nIt rests on the service's OpenAPI file.", files)


def _tidy(code: str) -> str:
    """Drop the imports that went unused, and lay the code out."""
    settings = ["--isolated", "--no-cache", "--line-length=100", "--stdin-filename=tools.py"]
    first_party = "--config=lint.isort.known-first-party=['pegboard', 'pegboard_*']"
    for step in (["check", "--select=F401,I", "--fix-only", first_party], ["format"]):
        command = [sys.executable, "-P", "-m", "ruff", *step, *settings]
        done = subprocess.run(
            command, input=code, capture_output=True, encoding="utf-8", check=True
        )
        code = done.stdout
    return code
