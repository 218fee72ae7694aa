"""`validate`: what is wrong with a plugin, and how to fix each thing."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass
from pathlib import Path

from pegboard import DefinitionError
from pegboard.authoring.project import Project
from pegboard.core.manifest import Json
from pegboard_host.validation import bypass, declaration, schemas
from pegboard_host.validation.problem import Problem, error

__all__ = ["Problem", "Report", "validate"]


@dataclass(frozen=True)
class Report:
    errors: list[Problem]
    warnings: list[Problem]

    @property
    def valid(self) -> bool:
        return not self.errors

    def to_json(self) -> Json:
        return {"valid": self.valid, **asdict(self)}


def validate(folder: str | os.PathLike[str] = ".") -> Report:
    """Check the plugin project in `folder`. This imports its code."""
    try:
        project = Project.at(Path(folder))
        manifest = project.describe()
    except DefinitionError as cause:
        return Report([error("load", str(cause), "Correct that, and validate again.")], [])
    problems = [
        *declaration.problems(project, manifest),
        *schemas.problems(manifest),
        *bypass.problems(project.package, manifest.permissions),
    ]
    return Report(
        [problem for problem in problems if problem.level == "error"],
        [problem for problem in problems if problem.level == "warning"],
    )
