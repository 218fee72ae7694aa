"""Running a plugin in this process. A sandboxed worker does the same, one process away."""

from __future__ import annotations

import asyncio
import inspect
import logging
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from pegboard.authoring.describe import differences
from pegboard.authoring.plugin import Plugin
from pegboard.authoring.project import import_plugin
from pegboard.authoring.tool import Situation, explain
from pegboard.capabilities.context import Broker, Context, Instance
from pegboard.core.errors import NotConfigured, PluginError, ToolError, UnknownTool
from pegboard.core.manifest import Json, Manifest
from pegboard.core.result import Output
from pegboard.core.threads import in_thread
from pegboard.runtime.runner import Setup

if TYPE_CHECKING:
    from pegboard.runtime.library import Source

# What code raises when its data has another shape than it expected.
_SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, SyntaxError)


class InProcess:
    async def check(self, source: Source) -> None:
        await self._import(source)

    async def load(self, source: Source, setup: Setup) -> LoadedPlugin:
        return LoadedPlugin(await self._import(source), setup, sandboxed=False)

    async def _import(self, source: Source) -> Plugin:
        return source.plugin or await in_thread(import_checked, source.target, source.manifest)

    async def aclose(self) -> None:
        """There is nothing to stop."""


def import_checked(target: str, manifest: Manifest) -> Plugin:
    try:
        plugin = import_plugin(target)
    except (Exception, SystemExit) as error:
        raise PluginError(
            f"{manifest.id} fails to import ({_summary(error)}). Reinstall it, or report this to "
            "its author."
        ) from None
    if found := differences(plugin, manifest):
        raise PluginError(
            f"The code of {manifest.id} does not match its manifest ({'; '.join(found[:5])}), so "
            "it was not run. Its author must run `pegboard build` in its folder.",
            details={"stale": True},
        )
    return plugin


class LoadedPlugin:
    def __init__(self, plugin: Plugin, setup: Setup, *, sandboxed: bool) -> None:
        try:
            config = plugin.config.model_validate(setup.config) if plugin.config else None
        except ValidationError as error:
            message = f"Correct [plugins.{setup.account}] in the config. {explain(error)}."
            raise NotConfigured(message) from None
        self._tools = plugin.tools | ({plugin.login.name: plugin.login} if plugin.login else {})
        self._instance = Instance(plugin, setup.account, config, setup.base_url, setup.keys)
        self._built = {}
        for name, tool in plugin.tools.items():
            if factory := tool.options.get("factory"):
                try:
                    self._built[name] = factory(Situation(sandboxed, config))
                except Exception as error:
                    raise _crash(f"The factory of {name}", error) from None
        self.withdrawn = {name for name, function in self._built.items() if function is None}

    async def run(self, broker: Broker, tool: str, arguments: Json) -> Output:
        if tool in self.withdrawn:
            raise UnknownTool(f"{tool} is not available with these settings. Use another tool.")
        declared = self._tools[tool]
        function, is_async = declared.function, declared.is_async
        takes_context = declared.takes_context
        if built := self._built.get(tool):
            function, is_async = built, inspect.iscoroutinefunction(built)
            takes_context = "ctx" in inspect.signature(built).parameters
        try:
            keywords = declared.decode(arguments)
            if takes_context:
                keywords = {**keywords, "ctx": Context(broker, self._instance)}
            value = await (function(**keywords) if is_async else in_thread(function, **keywords))
            if not is_async and inspect.isawaitable(value):  # a lambda or a wrapper around async
                value = await value
            return declared.encode(value)
        except ToolError:
            raise
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise _crash(tool, error) from None  # one of its own tasks, not this call
        except (Exception, SystemExit) as error:
            raise _crash(tool, error) from None


def _crash(what: str, error: BaseException) -> ToolError:
    while isinstance(error, BaseExceptionGroup):  # from a TaskGroup
        error = error.exceptions[0]
    if isinstance(error, ToolError):
        return error
    logging.getLogger("pegboard").info("%s failed", what, exc_info=error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    place = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    cause = _summary(error)
    return PluginError(
        f"{what} failed{place} ({cause}). Report this to the plugin's author.",
        details={"cause": cause, "unexpected_data": isinstance(error, _SHAPE_ERRORS)},
    )


def _summary(error: BaseException) -> str:
    text = explain(error) if isinstance(error, ValidationError) else str(error)
    return f"{type(error).__name__}: {text}".removesuffix(": ")
