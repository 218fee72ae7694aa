"""The rule about code that goes around `ctx`. It catches mistakes; the sandbox stops malice."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from pegboard.core.manifest import Permissions
from pegboard_host.validation.problem import Problem, error

# For each permission: the calls that need it, and what to use instead.
_NEEDS = {
    "sockets": (
        r"httpx2?\.(Async)?(Client|HTTPTransport)|httpx2?\.(get|post|put|patch|delete|head|request"
        r"|stream)|(requests|aiohttp|urllib3|websockets|smtplib|imaplib|ftplib)\..*"
        r"|urllib\.request\.(urlopen|urlretrieve|build_opener)|http\.client\.HTTPS?Connection"
        r"|socket\.(socket|create_connection|create_server)|asyncio\.open_(unix_)?connection",
        "Use ctx.http, or declare sockets=True.",
    ),
    "files": (
        r"((io|os|codecs|builtins)\.)?open|shutil\.(copy.*|move|rmtree)"
        r"|os\.(remove|unlink|rename|listdir|scandir|walk|mkdir|makedirs)"
        r"|pathlib\.Path\(\)\.(open|(read|write)_(text|bytes))",
        'Use ctx.files, and declare files="read" or "write".',
    ),
    "processes": (
        r"(builtins\.)?(eval|exec)|subprocess\.(run|call|check_\w+|Popen|get\w*output)"
        r"|os\.(system|popen|fork|exec\w+|spawn\w+|posix_spawnp?)|asyncio\.create_subprocess_\w+",
        "Do without it, or declare processes=True and use ctx.run.",
    ),
}


def problems(package: Path, permissions: Permissions) -> Iterator[Problem]:
    for path in sorted(package.rglob("*.py")):
        place = path.relative_to(package.parent).as_posix()
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError as cause:
            yield error("load", f"{place}:{cause.lineno} is not valid Python.", "Correct it.")
            continue
        for line, name in _calls(tree):
            for permission, (pattern, fix) in _NEEDS.items():
                if not getattr(permissions, permission) and re.fullmatch(pattern, name):
                    yield error("bypass", f"{place}:{line} calls {name}, around ctx.", fix)


def _calls(tree: ast.AST) -> Iterator[tuple[int, str]]:
    imported: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            imported |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    for node in ast.walk(tree):
        match node:  # `path = Path(...)`, so that `path.read_text()` is known for what it is
            case ast.Assign([ast.Name(name)], ast.Call() | ast.BinOp() as value):
                if (kind := _dotted(value, imported)) == "pathlib.Path()" and not _is_own(value):
                    imported[name] = kind
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and not _is_own(node):
            yield node.lineno, _dotted(node.func, imported)


def _is_own(node: ast.AST) -> bool:
    """Reading the package's own data is not reading the user's files."""
    return any(isinstance(part, ast.Name) and part.id == "__file__" for part in ast.walk(node))


def _dotted(node: ast.AST, imported: dict[str, str]) -> str:
    match node:
        case ast.Name(name):
            return imported.get(name, name)
        case ast.Attribute(owner, name):
            return f"{_dotted(owner, imported)}.{name}"
        case ast.Call(function):
            return f"{_dotted(function, imported)}()"
        case ast.BinOp(left, ast.Div()):
            return _dotted(left, imported)
    return "…"
