"""The manual's page of diagnostic codes, which is installed with the package."""

import re
from pathlib import Path

_ENTRY = re.compile(r"^### `([\w-]+)`\n(.*?)(?=^#{2,3} |\Z)", re.MULTILINE | re.DOTALL)


def diagnostics_page() -> Path:
    """The wheel's copy of docs/diagnostics.md, or in a checkout the page itself."""
    copy = Path(__file__).with_name("diagnostics.md")
    return copy if copy.exists() else copy.parents[1] / "docs" / copy.name


def diagnostic_entries() -> dict[str, str]:
    """The Markdown of each code's entry, in the page's order."""
    page = diagnostics_page().read_text("utf-8")
    return {code: text.strip() for code, text in _ENTRY.findall(page)}
