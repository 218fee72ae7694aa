"""Derive a manifest from a plugin's code and its `pyproject.toml`."""

import inspect
import re
import tomllib
from dataclasses import replace
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_jsonable_python

from pegboard.authoring.plugin import Plugin
from pegboard.authoring.schemas import input_schema, output_schema
from pegboard.authoring.tool import RawTool, Tool
from pegboard.core.errors import DefinitionError
from pegboard.core.manifest import Json, Manifest, Skill, ToolSpec


def describe(plugin: Plugin, project: Json | None = None) -> Manifest:
    """The manifest of `plugin`. `project` is the `[project]` table of its `pyproject.toml`."""
    project = project or {}
    phrases = _phrases(plugin) if project else {}  # a script's folder is not the plugin's own
    tools = [
        replace(_describe_tool(tool), phrases=phrases.get(name, []))
        for name, tool in plugin.tools.items()
    ]
    summary = project.get("description", "")
    return Manifest(
        id=plugin.id,
        version=project.get("version", "0.0.0"),
        title=plugin.title,
        summary=summary,
        author=", ".join(author.get("name", "") for author in project.get("authors", ())),
        category=plugin.category,
        icon=plugin.icon,
        keywords=plugin.keywords,
        evidence=plugin.evidence,
        base_url=plugin.base_url,
        auth=plugin.auth,
        permissions=plugin.permissions,
        pace=plugin.pace,
        rate_limit=plugin.rate_limit,
        on_startup=plugin.on_startup,
        config_schema=input_schema(TypeAdapter(plugin.config)) if plugin.config else _no_settings(),
        needs_one_of=plugin.needs_one_of,
        instructions=inspect.cleandoc(plugin.instructions) or _instructions(plugin, summary),
        agents=plugin.agents,
        skills=[_skill(plugin, folder) for folder in plugin.skills],
        login=_describe_tool(plugin.login) if plugin.login else None,
        tools=tools,
    )


def _phrases(plugin: Plugin) -> dict[str, list[str]]:
    """The ways in which people ask for each tool. Search finds it by them."""
    path = plugin.folder / "phrases.toml"
    try:
        phrases = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        checked = TypeAdapter(dict[str, list[str]]).validate_python(phrases)
    except ValueError as error:
        raise DefinitionError(f'{path} needs lines like tool = ["a request"]: {error}') from None
    if unknown := checked.keys() - plugin.tools.keys():
        raise DefinitionError(f"{path} names {min(unknown)}, which is not a tool. Rename it there.")
    return checked


def _no_settings() -> Json:
    return {"type": "object", "properties": {}, "additionalProperties": False}


def _instructions(plugin: Plugin, summary: str) -> str:
    return f"Use the {plugin.id} tools for this: {summary or plugin.title}"


def _describe_tool(tool: Tool) -> ToolSpec:
    if isinstance(tool, RawTool):
        description, arguments, result = tool.description, tool.input_schema, tool.output_schema
    else:
        description, notes = _read_docstring(inspect.getdoc(tool.function) or "")
        try:
            arguments = input_schema(tool.input_type)
            plain = tool.output_hint in (Any, str, type(None))
            result = None if plain else output_schema(tool.output_type)
        except (PydanticUserError, NameError) as error:
            reason = str(error).splitlines()[0]
            raise DefinitionError(f"{tool.name} has a type with no JSON form: {reason}") from error
        for name in notes.keys() & arguments["properties"].keys():
            arguments["properties"][name]["description"] = notes[name]

    declared: Json = {**tool.options, "name": tool.name, "factory": "factory" in tool.options}
    declared.setdefault("title", re.sub(r"[_.]", " ", tool.name).capitalize())
    return ToolSpec(
        description=description,
        input_schema=arguments,
        output_schema=result,
        **to_jsonable_python(declared),
    )


def _read_docstring(text: str) -> tuple[str, dict[str, str]]:
    """The prose of a Google-style docstring, and what it says of each parameter."""
    import griffe

    prose, parameters = [], {}
    for section in griffe.Docstring(text).parse("google", warnings=False):
        if section.kind == "text":
            prose.append(section.value)
        elif section.kind == "parameters":
            parameters = {item.name: " ".join(item.description.split()) for item in section.value}
        elif section.kind == "admonition":
            prose.append(f"{section.title}: {section.value.description}")
    # Line breaks that only fit the text to the source file would cost the model tokens.
    return re.sub(r"(?<=\S)\n(?=[^\s*-])", " ", "\n\n".join(prose)), parameters


def _skill(plugin: Plugin, folder: str) -> Skill:
    path = plugin.folder / folder / "SKILL.md"
    if not path.is_file():
        raise DefinitionError(f"{plugin.id} names the skill {folder!r}, but {path} is missing.")
    text = path.read_text(encoding="utf-8-sig")
    front = dict(re.findall(r"^(name|description): *(.+)$", text.partition("\n---")[0], re.M))
    if len(front) < 2:
        raise DefinitionError(f"{path} must start with front matter giving name and description.")
    return Skill(front["name"].strip("\"' "), front["description"].strip("\"' "), text)


def differences(plugin: Plugin, manifest: Manifest) -> list[str]:
    """Where code and manifest disagree on anything that a user relied on.

    Whole schemas are left out, because they vary with pydantic's version.
    """
    found = [
        f"{name} differs"
        for name in ("id", "permissions", "base_url", "auth")
        if getattr(plugin, name) != getattr(manifest, name)
    ]
    specs = {spec.name: spec for spec in manifest.tools}
    found += [f"{name} is only in the code" for name in plugin.tools if name not in specs]
    for name, spec in specs.items():
        if (tool := plugin.tools.get(name)) is None:
            found.append(f"{name} is only in the manifest")
        elif tool.effect != spec.effect:
            found.append(f"{name} has another effect")
        elif tool.parameter_names != set(spec.input_schema.get("properties", ())):
            found.append(f"{name} has other parameters")
    return found
