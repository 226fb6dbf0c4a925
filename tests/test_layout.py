"""The code and the manual agree with docs/architecture.md."""

import ast
import re
import subprocess
import sys

import pytest

from support.needs import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").rglob("*.md")])


def test_each_package_imports_only_from_those_above_it():
    text = (REPOSITORY / "docs" / "architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| (`.*?) \|", text.split("## Packages")[1].split("##")[0], re.MULTILINE)
    levels = {name: level for level, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    levels["version"] = 0
    upward = []
    for path in (REPOSITORY / "glslpack").rglob("*.py"):
        own = path.relative_to(REPOSITORY / "glslpack").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            module = node.module or "" if isinstance(node, ast.ImportFrom) else ""
            is_own = module.startswith("glslpack.") and not own.startswith("__")
            if is_own and levels[module.split(".")[1]] > levels[own]:
                upward.append(f"{own}/{path.name} imports {module}")
    assert upward == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (REPOSITORY / page).read_text("utf-8"), re.S)[1]


def test_the_api_example_runs():
    command = [sys.executable, "-c", example("docs/api.md", "python")]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, timeout=120)
    assert "u_time" in done.stdout, done.stderr


def test_every_benchmark_can_be_imported():
    """They borrow from each other, and nothing else runs them."""
    folder = REPOSITORY / "benchmarks"
    names = ", ".join(sorted(path.stem for path in folder.glob("*.py")))
    command = [sys.executable, "-c", f"import {names}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
