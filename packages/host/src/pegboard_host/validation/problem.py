from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Problem:
    level: Literal["error", "warning"]
    rule: str
    message: str
    fix: str


def error(rule: str, message: str, fix: str) -> Problem:
    return Problem("error", rule, message, fix)


def warning(rule: str, message: str, fix: str) -> Problem:
    return Problem("warning", rule, message, fix)
