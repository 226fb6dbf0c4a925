"""docs/diagnostics.md lists exactly the codes that the source can report."""

import ast
import re

from glslpack.diagnostics import WARNING_CODES, Diagnostic, exit_status
from glslpack.validate.messages import _TRANSLATIONS
from support.needs import REPOSITORY

TABLE = re.findall(
    r"^\| `([a-z0-9-]+)` \| (error|warning) \| (\d) \|",
    (REPOSITORY / "docs" / "diagnostics.md").read_text("utf-8"),
    re.MULTILINE,
)
TREES = [ast.parse(path.read_text("utf-8")) for path in (REPOSITORY / "glslpack").rglob("*.py")]
NODES = [node for tree in TREES for node in ast.walk(tree)]


def strings(node):
    if isinstance(node, ast.IfExp):
        return strings(node.body) | strings(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and isinstance(node.value, str) else set()


def positions_of_code():
    """For each function or record that takes a `code`, where among its arguments."""
    positions = {}
    for node in NODES:
        if isinstance(node, ast.FunctionDef):
            names = [each.arg for each in node.args.args if each.arg != "self"]
        elif isinstance(node, ast.ClassDef):
            names = [each.target.id for each in node.body if isinstance(each, ast.AnnAssign)]
        else:
            continue
        if "code" in names and "message" in names:
            positions.setdefault(node.name, set()).add(names.index("code"))
    return positions


def reported_codes():
    positions, codes = positions_of_code(), {code for _, code, _ in _TRANSLATIONS}
    for call in (node for node in NODES if isinstance(node, ast.Call)):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        given = [call.args[i] for i in positions.get(name, ()) if i < len(call.args)]
        given += [each.value for each in call.keywords if each.arg == "code"]
        codes.update(*map(strings, given))
    # A message can take the place of a code after a starred argument.
    return {code for code in codes if code and " " not in code}


def test_every_code_is_listed():
    assert reported_codes() - {code for code, _, _ in TABLE} == set()


def test_every_listed_code_is_in_the_source():
    assert {code for code, _, _ in TABLE} - set().union(*map(strings, NODES)) == set()


def test_severities_and_statuses_are_right():
    assert {code for code, severity, _ in TABLE if severity == "warning"} == set(WARNING_CODES)
    for code, severity, status in TABLE:
        assert exit_status([Diagnostic(severity, code, "")]) == int(status), code
