"""Lists the application's own code: not what git ignores, nor vendored, built or minified files."""

import functools
import os
import re
from collections.abc import Callable

from glslpack.source.code_files import CODE_SUFFIXES
from glslpack.source.files import decode
from glslpack.source.resolver import ancestors, is_within
from glslpack.source.store import FileStore, relative_path, walk

MAX_CODE_BYTES = 512 * 2**10

FOREIGN_FOLDERS = frozenset(
    """node_modules bower_components jspm_packages site-packages __pycache__ dist build coverage
    vendor vendors vendored third_party third-party thirdparty 3rdparty""".split()
)
BUILT_NAME = re.compile(r"(?i)[.-](?:min|bundle|umd)\.[cm]?js$|\.d\.[cm]?ts$")
BUILT_SIGNS = ("\n//# sourceMappingURL=", "__webpack_require__")
# Minified code has long lines. So has data, but in fewer pieces.
_MINIFIED_LINE = 1000
_MINIFIED_STATEMENTS = re.compile(r"[;}](?:var|let|const|function|return|if)\b")


class CodeSearch:
    """The code files below folders, and their texts. Both are cached until `forget`."""

    def __init__(self, files: FileStore, root: str, output: str) -> None:
        self._files, self._root, self._output = files, root, output
        self._listings: dict[str, list[str]] = {}
        self._texts: dict[str, str] = {}
        self._is_built: dict[str, bool] = {}
        self._rules = functools.cache(_ignore_rules)

    def forget(self, path: str) -> None:
        self._texts.pop(path, None)
        self._is_built.pop(path, None)

    def files_in(self, folder: str) -> list[str]:
        """The real paths of the code files at or below a folder, whatever their own text."""
        if folder not in self._listings:

            def is_left_out(path: str) -> bool:
                is_foreign = os.path.basename(path).lower() in FOREIGN_FOLDERS
                return is_foreign or self._is_ignored(path + os.sep, folder)

            found = walk(folder, self._output, more_suffixes=CODE_SUFFIXES, prune=is_left_out)
            code = [p for _, paths in found for p in paths if p.lower().endswith(CODE_SUFFIXES)]
            self._listings[folder] = [path for path in code if not BUILT_NAME.search(path)]
        return self._listings[folder]

    def text(self, path: str) -> str:
        """A file's text, or as much as shows that it is too large. Empty if it cannot be read."""
        if path in self._files.overlays:
            return self._files.overlays[path]
        if path not in self._texts:
            try:
                with open(path, "rb", buffering=0) as file:
                    self._texts[path] = decode(file.read(MAX_CODE_BYTES + 1))
            except OSError:
                self._texts[path] = ""
        return self._texts[path]

    def is_own(self, path: str, folder: str) -> bool:
        """Whether a file that was found below a folder is the user's, and worth reading."""
        return not (self.is_built(path) or self._is_ignored(path, folder))

    def is_foreign(self, path: str) -> bool:
        """Whether an imported file is a library's, so that its exports are known only by name."""
        folders = relative_path(os.path.dirname(path), self._root).lower().split("/")
        is_vendored = not FOREIGN_FOLDERS.isdisjoint(folders)
        return is_vendored or self.is_built(path) or self.is_too_large(path)

    def is_too_large(self, path: str) -> bool:
        return len(self.text(path)) > MAX_CODE_BYTES

    def is_built(self, path: str) -> bool:
        """Whether a tool wrote a script: a compiler, a bundler or a minifier."""
        if path not in self._is_built:
            text = self.text(path) if path.lower().endswith("js") else ""
            lines = (line for line in text.split("\n") if len(line) > _MINIFIED_LINE)
            is_minified = any(len(_MINIFIED_STATEMENTS.findall(line)) > 3 for line in lines)
            has_sign = BUILT_NAME.search(path) or any(sign in text for sign in BUILT_SIGNS)
            self._is_built[path] = bool(is_minified or has_sign)
        return self._is_built[path]

    def _is_ignored(self, path: str, start: str) -> bool:
        """Whether git ignores a path below `start`, which the user named. A folder ends in `/`."""
        for folder in ancestors(os.path.dirname(path.rstrip(os.sep))):
            rules = self._rules(folder)
            # Whoever names an ignored folder means what is in it.
            is_above = folder != start and is_within(start, folder)
            if rules and is_above and rules(os.path.relpath(start, folder) + os.sep):
                return False
            if rules and (is_ignored := rules(path[len(os.path.join(folder, "")) :])) is not None:
                return is_ignored
            if os.path.exists(os.path.join(folder, ".git")):
                break
        return False


def _ignore_rules(folder: str) -> Callable[[str], bool | None] | None:
    """Says whether a folder's .gitignore ignores a relative path; None if it has no rule for it."""
    try:
        with open(os.path.join(folder, ".gitignore"), "rb") as file:
            lines = decode(file.read()).removeprefix("\ufeff").splitlines()
    except OSError:
        return None
    from pathspec import GitIgnoreSpec

    # git skips a pattern that ends in a lone backslash, and pathspec raises.
    spec = GitIgnoreSpec.from_lines(line for line in lines if line.rstrip()[-1:] not in "\\!")
    return lambda path: spec.check_file(path).include
