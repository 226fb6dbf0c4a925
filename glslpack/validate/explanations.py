"""Plain words and a remedy for the common errors that have no code of their own."""

import re
from typing import NamedTuple


class Explanation(NamedTuple):
    pattern: str
    """Searched for in glslang's "token: text"."""
    message: str
    """Like the help, it may use the pattern's groups."""
    help: str
    mark: str = ""
    """A pattern for the token to point at, where glslang names none."""


_EXPLANATIONS = (
    ("variable indexing sampler array", "an array of samplers takes only constant indices",
     "write one lookup for each index, or use a sampler2DArray"),
    (r"must be qualified as flat (\w+)", "an integer '{0}' variable cannot be interpolated",
     "write 'flat {0}', and 'flat' in the other stage too"),
    ("location qualifier on (?:in|out)put", "this GLSL version gives varyings no location",
     "remove 'layout(location = N)'; the stages are matched by name", "location"),
    ("location qualifier on uniform", "this GLSL version gives uniforms no location",
     "remove 'layout(location = N)', and call getUniformLocation in the host", "location"),
    ("^binding: not supported", "this GLSL version has no 'binding'",
     "remove it; the host binds a sampler with uniform1i, and a block with uniformBlockBinding"),
    (r"overlapping use of location (\d+)", "location {0} is taken twice",
     "give each its own; a matrix takes one for each column, and an array for each element"),
    (r"^(\w+): cannot initialize this type", "this '{0}' variable cannot be given a value here",
     "remove the value and set it from outside, or make the variable a 'const'"),
    ("redefinition of built-in function|name is redeclaration of existing name",
     "this function's name is taken by a built-in function or a variable",
     "rename it; or, if the built-in does the same, remove it", r"\w+(?=\s*\()"),
    ("extraneous semicolon", "GLSL ES allows no lone ';' outside a function",
     "remove it; a function's '}}' needs none", r"(?<![^;}])\s*(;)"),
    (r"function does not return a value: (\w+)", "'{0}' does not return a value",
     "add a 'return', or declare it 'void'"),
    ("^arrays of arrays", "this GLSL version has no arrays of arrays",
     "use one array, and index it as [row * WIDTH + column]"),
    ("style initializers", "this GLSL version has no '{{ }}' initialisers",
     "call a constructor, as in vec2(1.0, 2.0) or, from ES 3.00, float[](1.0, 2.0)",
     r"=\s*(\{)"),
    ("^token pasting", "GLSL ES has no '##' in macros", "pass the whole name as an argument"),
    (r"l-value required.*can't modify (?:an? )?([\w ]+)", "a {0} cannot be changed",
     "copy it to a local variable, and change that"),
    (r"^(\w+): vector swizzle selection out of range", "'.{0}' goes past the end of this vector",
     "a vec2 has only x and y, and a vec3 has no w"),
    ("^scalar swizzle", "a scalar has no components in this GLSL version",
     "remove the selector, or make a vector, as in vec3(x)"),
    ("constructor: not enough data", "this constructor is given too few components",
     "give one value for each component, or one scalar for all"),
    ("constructor: too many arguments", "this constructor is given too many components",
     "remove the extra arguments, or make a longer type"),
    ("boolean expression expected", "a condition must be a bool",
     "compare the number, as in 'x != 0.0'; for a bvec, use any() or all()"),
    ("array size must be a constant", "an array's size must be a constant integer",
     "size it with a 'const int' for the most that it can hold"),
    ("scalar integer expression required", "an integer is needed here", "convert it with int()"),
    (r"^(\w+): not allowed in nested scope", "'{0}' is not allowed inside a function",
     "move the declaration out of the function"),
    (r"^(\w+): can't use function syntax", "'{0}' is a variable here, and cannot be called",
     "rename the variable if it hides a function; or is an operator missing?"),
    ("require specifying the 'es' profile", "this version exists only in GLSL ES",
     "add 'es', as in '#version 300 es'"),
)  # fmt: skip


def explain(said: str) -> Explanation | None:
    for each in (Explanation(*row) for row in _EXPLANATIONS):
        if match := re.search(each.pattern, said):
            message, help = (text.format(*match.groups()) for text in (each.message, each.help))
            return each._replace(message=message, help=help)
    return None
