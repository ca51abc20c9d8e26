"""Lays out what an editable install gives: metadata, commands, and an interpreter that finds the project.

It runs in the untouched tree, for the patched one.
"""

from __future__ import annotations

import filecmp
import importlib.metadata
import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
import traceback
import venv
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from . import editable, metadata
from .job import Job

STANDARD = [sysconfig.get_path("stdlib"), os.path.join(sysconfig.get_path("stdlib"), "lib-dynload")]
# A shorter file can equal another project's by chance.
MIN_TELLING_BYTES = 20


def outermost(tree: str, foreign: re.Pattern[str]) -> Iterator[Path]:
    """The packages and modules that are in no package, as paths from the root."""
    for folder, folders, files in os.walk(tree):
        here = Path(folder).relative_to(tree)
        if "__init__.py" in files and here.parts:
            folders.clear()
            yield here
        else:
            folders[:] = sorted(name for name in folders if not foreign.match(name))
            yield from (here / name for name in sorted(files) if name.endswith(".py"))


def is_copied(ours: Path, theirs: Path) -> bool:
    if not theirs.exists():
        return False
    pairs = [(file, theirs / file.relative_to(ours)) for file in ours.rglob("*.py")] or [(ours, theirs)]
    return any(
        a.is_file() and b.is_file() and a.stat().st_size >= MIN_TELLING_BYTES and filecmp.cmp(a, b, shallow=False)
        for a, b in pairs
    )


def find_modules(job: Job, sites: list[str]) -> tuple[list[str], list[str]]:
    """The folders to import from, with each that the environment has a copy from, and the project's modules."""
    baseline, roots, owned = job.root, list(job.fields["pythonPath"]), set()
    listed = {site: set(os.listdir(site)) for site in sites}
    for path in outermost(baseline, re.compile(job.fields["foreign"])):
        for root in path.parents:
            rest = path.relative_to(root)
            parts = rest.with_suffix("").parts
            if not all(map(str.isidentifier, parts)):
                break
            copied = any(
                rest.parts[0] in names and is_copied(Path(baseline, path), Path(site, rest))
                for site, names in listed.items()
            )
            known = str(root) in map(os.path.normpath, roots)
            if copied and not known:
                roots.append(str(root))
            standard = parts[0] in sys.builtin_module_names or PathFinder.find_spec(parts[0], STANDARD)
            # At the root, a folder such as packaging is no namespace of the project's.
            if (copied or known and (len(parts) == 1 or root.parts)) and not standard:
                owned.add(".".join(parts))
    return roots, sorted(owned)


def write_command(path: Path, python: Path, target: str) -> None:
    module, _, function = target.partition("[")[0].strip().partition(":")
    code = f"import sys; sys.argv.pop(0); del sys.path[0]; import {module} as m; sys.exit(m.{function.strip()}())"
    path.unlink(missing_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.quote(str(python))} -c {shlex.quote(code)} "$0" "$@"\n', "utf-8")
    path.chmod(0o755)


def read_projects(job: Job) -> Iterator[tuple[str, metadata.Metadata]]:
    for project in job.fields["projects"] or []:
        before = Path(job.root, project)
        try:
            found = metadata.read(job, before)
            metadata.follow_entry_points(found, before, Path(job.fields["tree"], project))
        except Exception:
            print(f"[assay: the package metadata in {project} cannot be read]\n{traceback.format_exc(limit=-1)}")
            continue
        if found.name and not found.version:
            installed = next(iter(importlib.metadata.distributions(name=found.name)), None)
            found.version = installed.version if installed else "0.0.0"
        if found.name:
            yield project, found


def canonical(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement, maxsplit=1)[0]).lower()


def choose_projects(job: Job, roots: list[str]) -> dict[str, metadata.Metadata]:
    """Leaves out a project that cannot be imported, and one inside another that nothing asks for, as an example is."""
    folders = [Path(root) for root in roots]
    projects = {
        project: found
        for project, found in read_projects(job)
        if project == "." or any(folder.is_relative_to(project) for folder in folders)
    }
    present = {canonical(dist.metadata["Name"] or "") for dist in importlib.metadata.distributions()}
    chosen = [
        project
        for project, found in projects.items()
        if job.fields["pathGiven"]
        or canonical(found.name) in present
        or not any(str(outer) in projects for outer in Path(project).parents)
    ]
    # The list grows, so that the requirements of requirements are reached too.
    for project in chosen:
        required = set(map(canonical, projects[project].requires))
        chosen += [p for p, found in projects.items() if p not in chosen and canonical(found.name) in required]
    return {project: found for project, found in projects.items() if project in chosen}


def main(job: Job) -> None:
    into, baseline = Path(job.fields["into"]), job.root
    sites = [path for path in map(os.path.abspath, sys.path) if os.path.isdir(path) and path not in STANDARD]
    # An environment may lead into the project already.
    for tree in (baseline, job.fields["tree"]):
        inside = [path for path in sites if editable.is_under(path, [tree])]
        sites = [path for path in sites if path not in inside]
        folders = [os.path.relpath(path, tree) for path in inside]
        job.fields["pythonPath"] = list(dict.fromkeys([*job.fields["pythonPath"], *folders]))
    roots, owned = find_modules(job, sites)

    venv.EnvBuilder(symlinks=True).create(into)
    packages, commands = next(into.glob("lib/*/site-packages")), into / "bin"
    # Tests look for programs beside the interpreter.
    for name in os.listdir(os.path.dirname(sys.executable)):
        if not os.path.lexists(commands / name) and (program := shutil.which(name)):
            (commands / name).symlink_to(program)
    names = []
    for project, found in choose_projects(job, roots).items():
        names.append(found.name)
        for name, folder in found.package_dir.items():
            if name.isidentifier() and name not in owned and Path(baseline, project, folder).is_dir():
                (into / "renamed").mkdir(exist_ok=True)
                (into / "renamed" / name).symlink_to(Path(job.fields["tree"], project, folder))
                roots, owned = list(dict.fromkeys([*roots, str(into / "renamed")])), [*owned, name]
        tops = sorted({name for name in owned if "." not in name} - {"setup", "conftest", "noxfile"})
        metadata.write(found, str(packages), os.path.normpath(os.path.join(job.fields["tree"], project)), tops)
        for group in ("console_scripts", "gui_scripts"):
            for name, target in found.entry_points.get(group, {}).items():
                write_command(commands / os.path.basename(name), commands / "python", target)

    installed: dict[str, Any] = {
        "tree": job.fields["tree"],
        "roots": roots,
        "owned": owned,
        "sites": sites,
        "names": names,
    }
    installed |= {"metadata": str(packages), "bin": str(commands), "prefixes": [sys.prefix, sys.exec_prefix]}
    installed["sitePackages"] = [path for path in site.getsitepackages() if os.path.isdir(path)]
    shutil.copy(editable.__file__, packages / "assay_editable.py")
    (packages / "assay_editable.pth").write_text(f"import assay_editable; assay_editable.start({installed!a})\n")
    job.emit(event="installed", installed=installed)
    job.emit(event="finished")
