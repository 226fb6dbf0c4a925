"""The names and files that the application's code mentions, which mangling must not rename.

It goes by the text alone, so it works for any language.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from glslpack.application.importers import IMPORT_KEYWORDS
from glslpack.syntax.tokens import names_in

_ALIAS = re.compile(r"\bnames\s+as\s+([\w$]+)")
_OWN_NAMES = re.compile(r"\bnames\s*=(?![=>]|.*(?:[Nn]ames\b|\bimport\b|\brequire\b))")
_KEY = r"""(?:\s*\??\.\s*\w+|(?:["']\])?\[\s*(["'`])[\w.\[\]]*\1\s*\])"""
# As in `u_tex${n}`, "u_tex" + n, f"u_tex{n}" and "u_tex%d".
_START_OF_NAME = re.compile(r"""["'`]([A-Za-z_]\w*)(?:\$?\{|%[sdiu]|["']\s*\+)""")
_END_OF_STRING = re.compile(r"""(?<!\w)(?:(?<=%)[sdiu])?(\w++)["'`]""")
_PATH = re.compile(r"[\w-][\w.-]*+")
_INCLUDED = re.compile(r"""\b(?:include|glslify:.*require)[ \t("'<]+([\w@./-]+)""")
_RAW_IMPORT = re.compile(r"(?<![\w./@-])[\w./@-]++(?=\?(?:raw|url)\b)|(?<=raw-loader!)[\w./@-]+")
# These paths go through glslpack, as does that of the API's `bundle`. One after `src=` does not.
_IMPORT = re.compile(rf"""\b(?:{"|".join(IMPORT_KEYWORDS)}|bundle)\s*\(?\s*(["'`]).*?\1""")
# As in "a/sea.vert" and `${kind}.vert`, whose end is "}.vert".
_QUOTED_FILE = re.compile(r"""(?<![\w.}-])((?:[\w.-]*+\})?[\w.-]++)["'`?]""")


class Mentions(NamedTuple):
    """The words in some code that may name a shader's file or one of its variables."""

    names: set[str]
    """Every identifier, except those only looked up in a bundle's `names`, as in `names.uTime`."""
    starts: set[str]
    """The strings to which the code appends something, such as `u_tex` in `"u_tex" + n`."""
    ends: set[str]
    """The words that end a string, such as `Map` in `${kind}Map`."""
    files: set[str]
    """Whatever may be a file's name, without its folder."""
    raw_files: set[str]
    """The names of the files that the code imports unprocessed, as with `?raw`."""
    quoted_files: set[str]
    """Whatever may be a file's name in a string that is no import."""

    def may_fetch(self, file: str) -> bool:
        """Whether the code may load a file of this name at run time, and so without a bundler."""
        return file in self.quoted_files or any(
            file.endswith(quoted.partition("}")[2]) for quoted in self.quoted_files if "}" in quoted
        )

    def may_assemble(self, name: str) -> bool:
        """Whether the code may build a name from parts, as with `"uTex" + n` or `${kind}Map`."""
        return any(
            name[:cut] in self.starts
            or (
                name[:cut] in self.names
                and (name[cut:].lstrip("_").isdigit() or name[cut:] in self.ends)
            )
            for cut in range(1, len(name) + 1)
        )


def mentions_in(texts: Iterable[str]) -> Mentions:
    """Returns what the texts of these code files mention."""
    found = Mentions(*(set() for _ in Mentions._fields))
    for text in texts:
        found.names.update(names_in(_without_look_ups(text)))
        found.starts.update(_START_OF_NAME.findall(text))
        found.ends.update(_END_OF_STRING.findall(text))
        found.files.update(word for word in _PATH.findall(text) if "." in word)
        found.files.update(f"{_file_name(path)}.glsl" for path in _INCLUDED.findall(text))
        found.raw_files.update(map(_file_name, _RAW_IMPORT.findall(text)))
        quoted = _QUOTED_FILE.findall(_IMPORT.sub(" ", text))
        found.quoted_files.update(word for word in quoted if "." in word.rpartition("}")[2])
    return found


def _without_look_ups(text: str) -> str:
    """The code without look-ups such as `names.uTime`, unless `names` is a variable of its own."""
    tables = [*_ALIAS.findall(text), *([] if _OWN_NAMES.search(text) else ["names"])]
    pattern = rf"(?<![\w$])(?:{'|'.join(map(re.escape, tables))}){_KEY}"
    return re.sub(pattern, " ", text) if tables else text


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
