"""The keys of the config, and the type of each."""

from collections.abc import Collection, Mapping, Sequence
from types import GenericAlias
from typing import Annotated, Any, Literal

from glslpack.config.file import ConfigFile
from glslpack.config.settings import FORMATS
from glslpack.diagnostics import LINT_CODES, WARNING_CODES
from glslpack.hosts.sampling import FILTERS, WRAPS
from glslpack.render.meshes import GEOMETRIES
from glslpack.schema import Requirement, SettingError, Synonyms, check_value, one_of
from glslpack.semantics.guarantees import RESOURCES
from glslpack.syntax.language import STAGES, VERSIONS, parse_version
from glslpack.validate.targets import TARGETS

CONFIG_VERSION = 1

_NOT_EMPTY = Requirement(bool, "is empty", "give it a value, or remove it")
_Text = Annotated[
    str, _NOT_EMPTY, Requirement(lambda text: "\0" not in text, "holds a null character")
]
_NOT_NEGATIVE = Requirement(lambda number: number >= 0, "must not be negative")
_Table = Mapping[str, Any]
LOADER_VERSION_HELP = "for the #version that your code adds, the key is loader_version"
IS_VERSION = Requirement(
    lambda text: parse_version(text) in VERSIONS,
    "must be a GLSL version",
    'write what follows #version, such as "330 core" or "300 es"',
)


def _key(kind: Any, synonyms: str = "", *, is_not_empty: bool = False) -> Any:
    """A key's type, with other tools' names for the key, for which an error suggests it."""
    return Annotated[(kind, Synonyms(synonyms.split()), *[_NOT_EMPTY] * is_not_empty)]


def _list_of(choices: Collection[str]) -> Any:
    return GenericAlias(Sequence, one_of(choices))


BOOLEAN_KEYS = (
    "shake",
    "minify",
    "freeze",
    "mangle",
    "verify",
    "strict",
    "cache",
    "validate",
    "source_map",
    "inline",
)
KEYS: dict[str, Any] = {
    **dict.fromkeys(BOOLEAN_KEYS, bool),
    "version": int,
    "entries": _key(Sequence[_Text], "entry input", is_not_empty=True),
    "exclude": Sequence[_Text],
    "output": _key(_Text, "out outdir output_dir"),
    "include": _key(Sequence[_Text], "include_dirs include_paths"),
    "emit": _key(_list_of(FORMATS), "outputs", is_not_empty=True),
    "target": one_of(TARGETS),
    "loader_version": _key(Annotated[str, IS_VERSION], "glsl_version default_version"),
    "ignore": _list_of(WARNING_CODES),
    "select": _key(_list_of(LINT_CODES), "lint lints enable"),
    "limits": dict.fromkeys(RESOURCES, Annotated[int, _NOT_NEGATIVE]),
    "keep": Sequence[_Text],
    "overrides": _key(_Table, "defines define"),
    **dict.fromkeys(("host", "validator"), _Text),
    "validate": bool | Literal["warn"],
    "source_map": _key(bool, "sourcemap"),
    **dict.fromkeys(("variants", "files", "hosts", "aliases"), _Table),
}
FILE_KEYS: dict[str, Any] = {
    "host": KEYS["host"],
    "target": KEYS["target"],
    "loader_version": KEYS["loader_version"],
    "stage": one_of(STAGES),
    "program": _Text,
    "declare": _key(_Text, "declarations prefix header"),
    "prepend": _key(_Text, "preamble common"),
    "defines": _key(_Table, "macros"),
    "textures": _key(_Table, "channels"),
    "uniforms": _Table,
    "geometry": _key(one_of(GEOMETRIES), "mesh"),
}
"""The keys of a `[files."GLOB"]` table. `Settings.for_file` gives their values for one file."""
TEXTURE_KEYS: dict[str, Any] = {
    "file": _key(_Text, "path src"),
    "filter": one_of(FILTERS),
    "wrap": one_of(WRAPS),
}


def check_table(config: ConfigFile, table: _Table, keys: _Table, hosts: Collection[str]) -> None:
    """Raises GlslpackError for a key that is not among `keys`, or whose value does not fit."""
    try:
        check_value(table, {name: one_of(hosts) if name == "host" else keys[name] for name in keys})
    except SettingError as error:
        if error.path == ("version",) and "version" not in keys:
            error.help = LOADER_VERSION_HELP
        elif error.path[0] in KEYS.keys() - keys.keys():
            error.help = "move it above the first [table]"
        raise config.setting_fault(error) from None
