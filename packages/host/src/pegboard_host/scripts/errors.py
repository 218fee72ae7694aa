"""Pegboard's errors inside a script.

Monty has no exception classes but Python's own. So each error travels as a built-in class that a
script has no other cause to meet, and the prelude gives that class the error's name.
"""

import decimal
import re

from pegboard import ToolError

_CARRIERS: dict[str, type[Exception]] = {
    "NotFound": FileNotFoundError,
    "PermissionDenied": PermissionError,
    "Timeout": TimeoutError,
    "OutcomeUnknown": FileExistsError,
    "ApprovalRequired": IsADirectoryError,
    "RateLimitExceeded": NotADirectoryError,
    "UnknownTool": ModuleNotFoundError,
    "InvalidArguments": decimal.InvalidContext,
    "NotConfigured": decimal.FloatOperation,
    "UpstreamError": decimal.Clamped,
    "InvalidOutput": decimal.Inexact,
    "OutputTooLarge": decimal.Rounded,
    "PluginError": decimal.Subnormal,
}

PRELUDE = "\n".join(
    [
        "import asyncio",
        "import decimal as _decimal",
        *(
            f"{name} = {'_decimal.' * (cls.__module__ == 'decimal')}{cls.__name__}"
            for name, cls in _CARRIERS.items()
        ),
        f"ToolError = ({', '.join(_CARRIERS)})",
    ]
)


def carry(error: ToolError) -> Exception:
    return _CARRIERS[error.type](f"{error.type}: {error.message}")


def without_carrier(traceback: str) -> str:
    return re.sub(rf"^[\w.]+: (?=({'|'.join(_CARRIERS)}): )", "", traceback, flags=re.MULTILINE)
