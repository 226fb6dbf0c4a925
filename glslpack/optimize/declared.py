"""The names that code declares, found from its tokens where there is no tree."""

from glslpack.semantics.builtins import KEYWORDS
from glslpack.syntax.tokens import TOKEN, is_name


def declared_names(code: str) -> set[str]:
    """Variables, parameters, members and functions, at any depth. It may miss some."""
    tokens = TOKEN.findall(code)
    found = set()
    # For each open bracket, whether a comma within it goes on to another declarator.
    in_declaration = [False]
    for before, token, after in zip(["", *tokens], tokens, tokens[1:], strict=False):
        if token in "([{":
            in_declaration.append(False)
        elif token in ")]}":
            del in_declaration[max(len(in_declaration) - 1, 1) :]
        elif token == ";":
            in_declaration[-1] = False
        elif is_name(token) and after in "=;,[()" and before:
            if is_name(before) and before not in KEYWORDS:
                found.add(token)
                in_declaration[-1] = after != "("
            elif before == "," and in_declaration[-1] and after in "=;,[":
                found.add(token)
    return found
