"""The patterns by which the npm package skips modules without Python. `npm pack` saves them."""

import json

from glslpack.application.recognition import CODE_HINTS
from glslpack.application.search import BUILT_NAME, BUILT_SIGNS, FOREIGN_FOLDERS, MAX_CODE_BYTES
from glslpack.config.settings import CONFIG_NAMES
from glslpack.source.code_files import MARKUP_SUFFIXES, SCRIPT_SUFFIXES
from glslpack.syntax.language import SHADER_SUFFIXES

PATTERNS = {
    "hints": [hint.pattern for hint in CODE_HINTS.values()],
    "shaderSuffixes": SHADER_SUFFIXES,
    "scriptSuffixes": SCRIPT_SUFFIXES,
    "markupSuffixes": MARKUP_SUFFIXES,
    "foreignFolders": sorted(FOREIGN_FOLDERS),
    "builtName": BUILT_NAME.pattern.removeprefix("(?i)"),
    "builtSigns": BUILT_SIGNS,
    "maxBytes": MAX_CODE_BYTES,
    "configNames": CONFIG_NAMES,
}

if __name__ == "__main__":
    print(json.dumps(PATTERNS))
