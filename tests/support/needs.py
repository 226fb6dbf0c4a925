"""Outside programs and packages. A missing one skips a test, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
NODE_MODULES = REPOSITORY / "tests" / "node" / "node_modules"


def _missing(what):
    message = f"{what} is missing: run ./setup.sh --tests"
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


def need_program(name):
    return shutil.which(name) or _missing(name)


def need_package(name):
    """The folder of an npm package from tests/node/package.json."""
    return NODE_MODULES / name if (NODE_MODULES / name).is_dir() else _missing(name)
