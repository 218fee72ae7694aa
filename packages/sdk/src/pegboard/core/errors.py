"""The ways a call can fail. Each message says what to do next."""

from __future__ import annotations

from typing import Any


class ConfigError(Exception):
    """The configuration cannot be used. Raised when a board is made, never by a call."""


class DefinitionError(ValueError):
    """A plugin or tool is declared wrongly."""


class ToolError(Exception):
    """A failed call. A tool raises one; the caller finds it in `Result.error`."""

    def __init__(
        self,
        message: str,
        *,
        retry_after: float | None = None,
        approval_id: str | None = None,
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.retry_after = retry_after
        self.approval_id = approval_id
        self.details = details or {}

    @property
    def type(self) -> str:
        """The standard name of this failure, also for a plugin's own subclass."""
        names = (cls.__name__ for cls in self.__class__.__mro__ if cls in ERROR_TYPES.values())
        return next(names, "PluginError")

    def to_json(self) -> dict[str, Any]:
        return {
            "type": self.type,
            "message": self.message,
            "retry_after": self.retry_after,
            "approval_id": self.approval_id,
            "details": self.details,
        }

    @staticmethod
    def from_json(data: dict[str, Any]) -> ToolError:
        return ERROR_TYPES.get(data["type"], PluginError)(
            data["message"],
            retry_after=data["retry_after"],
            approval_id=data["approval_id"],
            details=data["details"],
        )


class UnknownTool(ToolError):
    """No tool of that name is offered."""


class InvalidArguments(ToolError):
    """The arguments cannot be used as they are."""


class NotConfigured(ToolError):
    """A key or setting is missing, or the service rejected it."""


class PermissionDenied(ToolError):
    """The user, the manifest or the service forbids this."""


class ApprovalRequired(ToolError):
    """A person must agree first. `approval_id` names the stored request."""


class RateLimitExceeded(ToolError):
    """Too many calls. `retry_after` is in seconds."""


class NotFound(ToolError):
    """What was asked for does not exist."""


class UpstreamError(ToolError):
    """The service failed, or sent something unusable."""


class Timeout(ToolError):
    """A read took too long. It is safe to try again."""


class OutcomeUnknown(ToolError):
    """A write may have happened. Check before trying again."""


class InvalidOutput(ToolError):
    """The tool's result does not fit its declared type."""


class OutputTooLarge(ToolError):
    """The result, or something on the way to it, is past a size limit."""


class PluginError(ToolError):
    """The plugin is broken."""


ERROR_TYPES: dict[str, type[ToolError]] = {cls.__name__: cls for cls in ToolError.__subclasses__()}
