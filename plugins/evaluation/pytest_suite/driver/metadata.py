"""Reads a project's name, version and entry points. No build back end is used: few environments have one."""

from __future__ import annotations

import ast
import configparser
import email
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .job import Job

FILES = ("pyproject.toml", "setup.cfg", "setup.py")
VERSION = re.compile(r"""(?im)^(?:__version__|version)\b[^=\n]*=(?:\s*\w+\s*=)?\s*["']v?(\d[^"']*)["']""")
ENTRY = re.compile(r"""([\w.-]+)["']?\s*=\s*["']?([A-Za-z_][\w.]*(?::[\w.]+)?)""")
Table = dict[str, Any]


@dataclass
class Metadata:
    name: str = ""
    version: str = ""
    summary: str = ""
    requires: list[str] = field(default_factory=list)
    # By group, then by name.
    entry_points: dict[str, dict[str, str]] = field(default_factory=dict)
    # The folders of the packages that are installed under another name than their folder's.
    package_dir: dict[str, str] = field(default_factory=dict)


def text_of(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def read_toml(path: Path) -> Table:
    # Before Python 3.11, pytest and pip each bring a parser.
    for name in ("tomllib", "tomli", "pip._vendor.tomli"):
        try:
            return dict(importlib.import_module(name).loads(text_of(path)))
        except ImportError:
            continue
    return {}


def read_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters=("=", ":"))
    setattr(parser, "optionxform", str)  # noqa: B010
    parser.read_string(text)
    return {section: dict(parser[section]) for section in parser.sections()}


def lines(value: Any) -> list[str]:
    found = value.splitlines() if isinstance(value, str) else value or []
    return [line.strip() for line in found if isinstance(line, str) and line.strip()]


def pairs(value: Any) -> dict[str, str]:
    return {a.strip(): b.strip() for a, is_pair, b in (line.partition("=") for line in lines(value)) if is_pair}


def groups(value: Any) -> dict[str, dict[str, str]]:
    if isinstance(value, str):
        return read_ini("\n".join(lines(value)))
    return {group: pairs(entries) for group, entries in (value or {}).items()}


def ask(baseline: str, folder: Path, question: str, *args: str) -> Any:
    """Runs the project's code for an answer. It gets a copy of the tree, since setup.py may write files."""
    with tempfile.TemporaryDirectory() as scratch:
        tree, answer = Path(scratch, "tree"), Path(scratch, "answer")
        shutil.copytree(baseline, tree, symlinks=True)
        command = [sys.executable, "-s", "-B", str(Path(__file__).with_name("ask.py")), str(answer), question, *args]
        subprocess.run(command, cwd=tree / folder.relative_to(baseline), stdin=subprocess.DEVNULL, check=False)
        return json.loads(text_of(answer) or "null")


def setup_arguments(baseline: str, folder: Path) -> Table:
    """What setup.py passes to setup(). If it cannot run, what it spells out."""
    found: Table = ask(baseline, folder, "setup") or {}
    for node in () if found else ast.walk(ast.parse(text_of(folder / "setup.py"))):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "setup":
            for keyword in node.keywords:
                try:
                    found[keyword.arg or ""] = ast.literal_eval(keyword.value)
                except ValueError:
                    continue
    return found


def version_in(roots: list[Path], module: str) -> str:
    files = [root / (module.replace(".", "/") + end) for root in roots for end in (".py", "/__init__.py")]
    return next((found[1] for file in files if (found := VERSION.search(text_of(file)))), "")


def dynamic_version(job: Job, folder: Path, toml: Table, declared: str, name: str) -> str:
    baseline, tool = job.root, toml.get("tool")
    roots = [Path(baseline, root) for root in job.fields["pythonPath"]]
    kind, _, value = declared.partition(":")
    if attr := at(tool, "setuptools", "dynamic", "version", "attr") or kind == "attr" and value.strip():
        module, _, last = attr.rpartition(".")
        plain = last == "__version__" and version_in(roots, module)
        return str(plain or ask(baseline, folder, "attribute", attr, *job.fields["pythonPath"], baseline) or "")
    if file := at(tool, "setuptools", "dynamic", "version", "file") or kind == "file" and value:
        return text_of(folder / lines(file)[0]).strip()
    if path := at(tool, "hatch", "version", "path") or at(tool, "pdm", "version", "path"):
        return found[1] if (found := VERSION.search(text_of(folder / path))) else ""
    module = at(tool, "flit", "module", "name") or name.lower().replace("-", "_")
    return version_in(roots, module) or str(at(tool, "setuptools_scm", "fallback_version") or "")


def read(job: Job, folder: Path) -> Metadata:
    toml, cfg = read_toml(folder / "pyproject.toml"), read_ini(text_of(folder / "setup.cfg"))
    project, poetry = toml.get("project", {}), at(toml, "tool", "poetry") or {}
    wanted = not project or {"version", "scripts", "entry-points"}.intersection(project.get("dynamic", ()))
    setup = setup_arguments(job.root, folder) if wanted and (folder / "setup.py").is_file() else {}
    # A source distribution has what its back end found.
    built = email.message_from_string(text_of(folder / "PKG-INFO"))

    def first(key: str, header: str) -> str:
        values = (project.get(key), poetry.get(key), setup.get(key), built[header], at(cfg, "metadata", key))
        return next((value for value in values if value and isinstance(value, str)), "")

    found = Metadata(first("name", "Name"), first("version", "Version"), first("description", "Summary"))
    if found.name and (not found.version or found.version.startswith(("attr:", "file:"))):
        found.version = dynamic_version(job, folder, toml, found.version, found.name)
    requires = project.get("dependencies") or setup.get("install_requires") or at(cfg, "options", "install_requires")
    found.requires = [line for line in lines(requires) if not line.startswith(("#", "file:"))]
    found.package_dir = (
        at(toml, "tool", "setuptools", "package-dir")
        or setup.get("package_dir")
        or pairs(at(cfg, "options", "package_dir"))
    )
    for declared in (
        groups(cfg.get("options.entry_points")),
        groups(setup.get("entry_points")),
        {**poetry.get("plugins", {}), "console_scripts": poetry.get("scripts", {})},
        {"console_scripts": project.get("scripts", {}), "gui_scripts": project.get("gui-scripts", {})},
        project.get("entry-points", {}),
    ):
        for group, entries in declared.items():
            found.entry_points.setdefault(group, {}).update({k: v for k, v in entries.items() if isinstance(v, str)})
    return found


def follow_entry_points(found: Metadata, before: Path, after: Path) -> None:
    """Takes over where the patch points an entry, or that it drops one. It can add none, such as a plugin of pytest."""
    was, now = (
        {entry for name in FILES for entry in ENTRY.findall(text_of(folder / name))} for folder in (before, after)
    )
    for entries in found.entry_points.values():
        for name, target in list(entries.items()):
            if (name, target) in was - now:
                del entries[name]
                entries.update(sorted(entry for entry in now - was if entry[0] == name))


def write(found: Metadata, site: str, source: str, tops: list[str]) -> None:
    info = Path(site, f"{re.sub(r'[-_.]+', '_', found.name).lower()}-{found.version}.dist-info".replace(os.sep, "_"))
    info.mkdir(exist_ok=True)
    headers = [("Metadata-Version", "2.1"), ("Name", found.name), ("Version", found.version)]
    headers += [("Summary", found.summary), *(("Requires-Dist", line) for line in found.requires)]
    files = {
        "METADATA": "".join(f"{key}: {' '.join(value.split())}\n" for key, value in headers),
        "entry_points.txt": "".join(
            f"[{group}]\n" + "".join(f"{name} = {target}\n" for name, target in entries.items())
            for group, entries in found.entry_points.items()
        ),
        "top_level.txt": "".join(top + "\n" for top in tops),
        "direct_url.json": json.dumps({"url": Path(source).as_uri(), "dir_info": {"editable": True}}),
    }
    files["RECORD"] = "".join(f"{info.name}/{name},,\n" for name in [*files, "RECORD"])
    for name, text in files.items():
        (info / name).write_text(text, "utf-8")
