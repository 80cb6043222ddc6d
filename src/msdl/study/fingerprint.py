"""Digests of exactly the code that a function can reach, blind to comments and docstrings."""

import ast
import hashlib
from collections import defaultdict
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# Settings reach a job's key as values; their defaults and descriptions must not. Nor must the
# version number, which results only record.
_DATA_ONLY = ("msdl.denoisers.settings", "msdl")


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def _parse(path: Path) -> ast.Module:
    tree = ast.parse(path.read_bytes(), path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:] or [ast.Pass()]
    return tree


@cache
def _statements(module: str) -> dict[str, list[ast.stmt]]:
    """A module's top-level statements by the name that they bind; "" for those that bind none."""
    path = PACKAGE.parent.joinpath(*module.split("."))
    bound: dict[str, list[ast.stmt]] = defaultdict(list)
    for node in _parse(path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).body:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                bound[alias.asname or alias.name].append(ast.ImportFrom(node.module, [alias], 0))
        elif isinstance(node, ast.Import):
            for alias in node.names:
                bound[alias.asname or alias.name.partition(".")[0]].append(ast.Import([alias]))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            bound[node.name].append(node)
        else:
            stored = (
                n
                for n in ast.walk(node)
                if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            )
            for name in [n.id for n in stored if isinstance(node, ast.Assign | ast.AnnAssign)] or [
                ""
            ]:
                bound[name].append(node)
    return dict(bound)


@cache
def _definition(module: str, name: str) -> tuple[str, frozenset[tuple[str, str]]]:
    """Return a name's source, and the names in the package that it uses."""
    statements, uses = _statements(module)[name], {(module, "")}
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Name):
            uses.add((module, node.id))
        elif isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith("msdl."):
            uses.update((str(node.module), alias.name) for alias in node.names)
    known = (use for use in uses if use[0] not in _DATA_ONLY and use[1] in _statements(use[0]))
    return "\n".join(map(ast.unparse, statements)), frozenset(known)


@cache
def fingerprint(function: str) -> str:
    """`function` is "module:name". The package imports by `from module import name` alone."""
    module, name = function.split(":")
    reached, pending = set(), [(module, name)]
    while pending:
        if (item := pending.pop()) not in reached:
            reached.add(item)
            pending.extend(_definition(*item)[1])
    return digest("\n".join(_definition(*item)[0] for item in sorted(reached)))[:16]


def file_fingerprint(path: Path) -> str:
    """A user's file, with the modules beside it that it imports."""
    sources, pending = {}, [path]
    while pending:
        if (file := pending.pop()) not in sources and file.is_file():
            tree = _parse(file)
            sources[file] = ast.unparse(tree)
            for node in ast.walk(tree):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    base = (getattr(node, "module", None) or "").split(".")
                    for parts in (base + alias.name.split(".") for alias in node.names):
                        for stem in (
                            path.parent.joinpath(*parts[: n + 1]) for n in range(len(parts))
                        ):
                            pending += [Path(f"{stem}.py"), stem / "__init__.py"]
    return digest("\n".join(sorted(sources.values())))[:16]


def templates_digest() -> str:
    templates = sorted((PACKAGE / "report" / "templates").iterdir())
    return digest(b"".join(template.read_bytes() for template in templates))[:16]
