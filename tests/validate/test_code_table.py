"""docs/diagnostics.md lists exactly the codes that the source can report."""

import re

from glslpack.diagnostics import WARNING_CODES, Code, Diagnostic, exit_status
from support.needs import REPOSITORY

TABLE = re.findall(
    r"^\| `([a-z0-9-]+)` \| (error|warning) \| (\d) \|",
    (REPOSITORY / "docs" / "diagnostics.md").read_text("utf-8"),
    re.MULTILINE,
)


def test_the_table_lists_every_code():
    assert {code for code, _, _ in TABLE} == set(Code)


def test_severities_and_statuses_are_right():
    assert {code for code, severity, _ in TABLE if severity == "warning"} == set(WARNING_CODES)
    for code, severity, status in TABLE:
        assert exit_status([Diagnostic(severity, code, "")]) == int(status), code
