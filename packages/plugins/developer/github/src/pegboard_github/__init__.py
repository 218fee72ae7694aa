"""Repositories, issues and pull requests on GitHub."""

from pegboard_github import issues, repos
from pegboard_github.definition import plugin

__all__ = ["issues", "plugin", "repos"]
