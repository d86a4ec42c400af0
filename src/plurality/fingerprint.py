"""A hash of what a module's code does: blind to comments, docstrings, layout and the Python version."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SOURCE_ROOT = Path(__file__).parent.parent


def fingerprint(module: str) -> str:
    """Hash `module` and every module of this package that it imports, however indirectly."""
    digests: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name in digests or (path := _source_file(name)) is None:
            continue
        parent = name.rpartition(".")[0]
        digests[name], imports = _analyse(path.read_bytes(), name if path.stem == "__init__" else parent)
        waiting += [parent, *imports]
    if module not in digests:
        raise ModuleNotFoundError(module)
    return _hash(repr(sorted(digests.items())))[:16]


def _source_file(module: str) -> Path | None:
    parts = module.split(".")
    if parts[0] != __package__:
        return None
    folder = SOURCE_ROOT.joinpath(*parts)
    # `from package import Class` yields a name that a case-blind disk could mistake for a module.
    paths = (folder / "__init__.py", folder.with_suffix(".py")) if module.islower() else ()
    return next((path for path in paths if path.is_file()), None)


@cache
def _analyse(source: bytes, package: str) -> tuple[str, list[str]]:
    tree = ast.parse(source)
    return _hash(_spell(tree)), list(_imports(tree, package))


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package.rsplit(".", node.level - 1)[0] if node.level else None
            origin = ".".join(filter(None, (anchor, node.module)))
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def _spell(node: object) -> str:
    """Spell a syntax tree out. `ast.dump` and `ast.unparse` both vary with the Python version."""
    if isinstance(node, list):
        return ",".join(_spell(item) for item in node if not _is_docstring(item))
    if isinstance(node, ast.JoinedStr):  # versions differ in where they cut an f-string's text
        pieces = (_text(value) if isinstance(value, ast.Constant) else _spell(value) for value in node.values)
        return f"JoinedStr({''.join(pieces)})"
    if isinstance(node, ast.AST):
        fields = ((name, _spell(value)) for name, value in ast.iter_fields(node) if value is not None)
        return f"{type(node).__name__}({''.join(f'{name}=[{text}]' for name, text in fields if text)})"
    return ascii(node)


def _text(constant: ast.Constant) -> str:
    return str(constant.value).encode(errors="surrogatepass").hex()


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
