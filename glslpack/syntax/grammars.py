"""Loads the Lark grammars, with their LALR tables cached for the user."""

import contextlib
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lark import Lark


def load_grammar(name: str, **options: object) -> "Lark":
    # Importing Lark takes longer than a whole build in which nothing changed.
    from lark import Lark
    from platformdirs import user_cache_dir

    # Lark's default is the shared temporary folder, where another user could plant a pickle.
    folder = user_cache_dir("glslpack", appauthor=False)
    with contextlib.suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    tables = os.path.join(folder, f"{name}.{sys.implementation.cache_tag}.tables")
    with open(os.path.join(os.path.dirname(__file__), f"{name}.lark"), encoding="utf-8") as file:
        return Lark(file.read(), parser="lalr", lexer="basic", cache=tables, **options)
