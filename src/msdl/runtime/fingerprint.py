"""The one import walker: a digest of the code that a function can reach.

It is blind to comments, docstrings, error messages and the version of Python. Inside the package
it follows single definitions; any other file counts as a whole.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from msdl.runtime.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
_THIS_FILE = PACKAGE / "runtime" / "fingerprint.py"
WHOLE = "*"
# Any other decorator may register what it decorates, which then acts without being named.
_PURE = {"cache", "contextmanager", "dataclass", "inlined", "kernel"}
_IMPORTERS = {"__import__", "import_module", "resolve_name", "run_module"}
_LOADERS = {"exec", "run_path", "spec_from_file_location", "SourceFileLoader"}

Place = tuple[Path, str]  # a file, and a name in it or WHOLE


class Code(NamedTuple):
    digest: str
    files: dict[str, str]  # the SHA-256 of each file that was read


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _canonical(node: Any, message: bool = False) -> str:
    """Empty fields are left out, since each version of Python adds some."""
    if isinstance(node, list):
        return ",".join(filter(None, (_canonical(item, message) for item in node)))
    if not isinstance(node, ast.AST):
        return "" if node is None else ascii(node)
    value = node.value if isinstance(node, ast.Constant) else None
    if message and (isinstance(node, ast.JoinedStr) or isinstance(value, str)):
        return ""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""
    message |= isinstance(node, ast.Raise) or getattr(node, "arg", "") == "description"
    given = (item for item in ast.iter_fields(node) if item != ("is_lazy", 0))  # from 3.15
    fields = ((name, _canonical(field, message)) for name, field in given)
    return f"{type(node).__name__}({' '.join(f'{name}={text}' for name, text in fields if text)})"


def _name_of(node: ast.expr) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


@cache
def _statements(path: Path, source: bytes) -> list[tuple[str, ast.stmt]]:
    """Each top-level statement with the name that it binds, or "" if it may do anything else."""
    try:
        body = ast.parse(source, path).body
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}") from error
    bound: list[tuple[str, ast.stmt]] = []
    for node in body:
        match node:
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    single = copy(node)
                    single.names = [alias]
                    bound.append(((alias.asname or alias.name).split(".")[0].strip("*"), single))
            case ast.FunctionDef() | ast.ClassDef():
                pure = _PURE.issuperset(map(_name_of, node.decorator_list))
                bound.append((node.name * pure, node))
            case (
                ast.Assign([ast.Name(name)])
                | ast.AnnAssign(ast.Name(name))
                | ast.TypeAlias(ast.Name(name))
            ):
                bound.append((name, node))
            case ast.If(test=ast.Name("TYPE_CHECKING"), orelse=[]):
                pass
            case _:
                bound.append(("", node))
    return bound


@cache
def _summary(statement: ast.stmt) -> tuple[str, list[ast.AST]]:
    """Its text, and the nodes through which it may reach other code."""
    reaching = ast.Name | ast.Import | ast.ImportFrom | ast.BinOp | ast.Call
    return _canonical(statement), [n for n in ast.walk(statement) if isinstance(n, reaching)]


@cache
def _in_package(path: Path) -> bool:
    """Cached, since every kernel's walk asks this hundreds of times at start-up."""
    return path.is_relative_to(PACKAGE)


def _executed(module: str, folder: Path) -> list[Path]:
    """The files that importing `module` from `folder` runs, the module's own last."""
    files = []
    for part in module.split("."):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        files += sorted(folder.glob(f"{part}.*so"))
        folder /= part
    return [file for file in files if file.is_file()]


@cache
def _our_places(module: str, name: str) -> list[Place]:
    return list(_places(module, name, PACKAGE.parent))


def _places(module: str, name: str, folder: Path) -> Iterator[Place]:
    """What `from module import name` reaches in `folder`."""
    inside = folder.joinpath(*module.split("."))
    for file in [*_executed(module, folder), *files_under(inside / "__init__.py")]:
        yield file, name if inside in (file.parent, file.with_suffix("")) else ""
    yield from ((file, WHOLE) for file in _executed(name, inside) if name != WHOLE)


@cache
def _home(top: str) -> list[Path] | None:
    """Where a module on Python's path lies: nowhere for libraries, and None if it is unknown."""
    if top in sys.stdlib_module_names:
        return []
    if not (spec := find_spec(top)):
        return None
    found = spec.submodule_search_locations or [str(spec.origin)]
    folders = [Path(place).resolve().parent for place in found]
    return [folder for folder in folders if not any(folder.glob("*.dist-info"))]


def is_ours(function: str) -> bool:
    return bool(re.fullmatch(r"msdl(\.\w+){2,}:\w+", function))


def located(function: str) -> Place:
    """Of a function in the package, named as "module:name"."""
    module, _, name = function.partition(":")
    return _executed(module, PACKAGE.parent)[-1], name


def import_folders(file: Path) -> list[Path]:
    """What a user's file imports from: its own folder, and that of its outermost package."""
    outside = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    return list(dict.fromkeys([file.parent, outside]))


def files_under(path: Path) -> list[Path]:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in files if file.is_file() and "__pycache__" not in file.parts]


@cache
def _data_digest(path: Path, changed: int) -> str:
    """Many variants may name one large file."""
    return file_digest(path)


class _Walk:
    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self.sources: dict[Path, bytes] = {}
        self.files: dict[str, str] = {}
        self.texts: dict[object, str] = {}  # in the order of discovery, which no path changes
        self.seen: set[Place] = set()
        self.lost: list[str] = []
        self.unknown: list[str] = []

    def visit(self, path: Path, name: str) -> None:
        name = name if _in_package(path) else WHOLE
        if (path, name) in self.seen or path == _THIS_FILE:
            return
        self.seen.add((path, name))
        if path.suffix != ".py":
            return self.add_data(path)
        if path not in self.sources:
            self.sources[path] = path.read_bytes()
            self.files[str(path)] = digest(self.sources[path])
        statements = _statements(path, self.sources[path])
        names = {bound for bound, _ in statements}
        wanted = ("", name if name in names else "__getattr__")
        for bound, statement in statements:
            if (name == WHOLE or bound in wanted) and statement not in self.texts:
                self.texts[statement], nodes = _summary(statement)
                for place in self._uses(path, nodes, names):
                    self.visit(*place)

    def add_data(self, path: Path) -> None:
        self.files[str(path)] = checksum = _data_digest(path, path.stat().st_ctime_ns)
        self.texts[path] = path.name + checksum

    def _uses(self, path: Path, nodes: list[ast.AST], names: set[str]) -> Iterator[Place]:
        ours = _in_package(path)
        for node in nodes:
            match node:
                case ast.Name(name) if name in names:
                    yield path, name
                case ast.Import(aliases):
                    for alias in aliases:
                        yield from self._imported(path, alias.name, WHOLE)
                case ast.ImportFrom(module, aliases, level):
                    for alias in aliases:
                        yield from self._imported(path, module or "", alias.name, level)
                case ast.BinOp(ast.Attribute(attr="parent"), ast.Div(), ast.Constant(str(data))):
                    yield from ((file, WHOLE) for file in files_under(path.parent / data) if ours)
                case ast.Call(_, [ast.Constant(str(name))]) if _name_of(node) in _IMPORTERS:
                    yield from self._imported(path, name.partition(":")[0], WHOLE)
                case ast.Call() if _name_of(node) in _IMPORTERS | _LOADERS:
                    if not ours:
                        self.lost.append(f"{path}, line {node.lineno}: {ast.unparse(node)}")
                    elif _name_of(node) in _IMPORTERS:  # the registry's methods, beside the caller
                        yield from ((file, WHOLE) for file in sorted(path.parent.glob("*.py")))

    def _imported(self, path: Path, module: str, name: str, level: int = 0) -> Iterable[Place]:
        top = module.partition(".")[0]
        if level:
            return _places(module, name, path.parents[level - 1])
        if top == "msdl":
            return _our_places(module, name)
        if _in_package(path) or not self.folders:
            return []
        folders = [f for f in self.folders if _executed(f"{module}.{name}", f)] or _home(top) or []
        self.unknown += [module] * (not folders and _home(top) is None)
        return [place for folder in folders for place in _places(module, name, folder)]


def fingerprint(
    *places: Place, folders: Iterable[Path] = (), data: Iterable[Path] = (), strict: bool = True
) -> Code:
    """`folders` hold a user's modules, and `data` counts byte for byte.

    If `strict`, an import that cannot be followed is an error.
    """
    walk = _Walk(list(folders))
    for path, name in places:
        walk.visit(path.resolve(), name)
    for path in data:
        walk.add_data(path)
    if any(b"sys.path" in source for source in walk.sources.values()):
        walk.lost += [f"the import of '{module}' through sys.path" for module in walk.unknown]
    if strict and walk.lost:
        raise InputError(
            f"cannot tell which code this runs, so edits would go unseen: {walk.lost[0]}. "
            "Use a plain import, or list the files under the method's `inputs`"
        )
    return Code(digest("\n".join(filter(None, walk.texts.values())))[:16], walk.files)
