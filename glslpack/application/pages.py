"""Translates the script tags of HTML pages, and of Vue and Svelte components, to terms."""

import re
from collections.abc import Iterator

from glslpack.application.javascript import translate_script
from glslpack.application.literals import LiteralReader, RawText
from glslpack.application.terms import Block, Module, ScriptTag, Term
from glslpack.application.trees import Grammar, Node, parse

_JAVASCRIPT = re.compile(r"(?i)|module|(?:text|application)/(?:(?:java|ecma|type)script|babel|jsx)")
_STATES_GLSL = re.compile(r"(?i)x-shader/|glsl")
_STAGE_IN_TYPE = re.compile(r"(?i)vertex|fragment")
_ESCAPES = {"</script": None}


def translate_page(module: Module, literals: LiteralReader) -> Term:
    """Translates a page's inline scripts, and notes its other script tags in `module`."""
    code = module.file.text
    steps: list[Term] = []
    for element in _script_elements(parse(code, "html")):
        tag, *rest = element.named_children
        attributes = dict(_attributes(tag, code))
        kind = attributes.get("type", "").strip()
        if _JAVASCRIPT.fullmatch(kind) and (address := attributes.get("src")):
            module.scripts.append(address)
            continue
        text = next((node for node in rest if node.type == "raw_text"), None)
        if not text:
            continue
        # The parser's `raw_text` leaves out the white space after the tag.
        extent = tag.end_byte, text.end_byte
        if _JAVASCRIPT.fullmatch(kind):
            grammar: Grammar = "typescript" if attributes.get("lang") == "ts" else "tsx"
            steps.append(translate_script(module, literals, grammar, extent))
        else:
            stage = _STAGE_IN_TYPE.search(kind)
            names = [*filter(None, [stage and stage[0], attributes.get("id")])]
            marker = "glsl" * bool(_STATES_GLSL.search(kind))
            whole = element.start_byte, element.end_byte
            template = literals.template([RawText(extent, None, _ESCAPES)], whole, names, marker)
            module.elements[attributes.get("id") or f"<{extent[0]}>"] = ScriptTag(template, kind)
    return Block(steps)


def _script_elements(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        if (node := pending.pop()).type == "script_element":
            yield node
        elif not node.type.endswith("_tag"):
            pending += reversed(node.named_children)


def _attributes(tag: Node, code: str) -> Iterator[tuple[str, str]]:
    for attribute in (node for node in tag.named_children if node.type == "attribute"):
        name, _, value = code[attribute.start_byte : attribute.end_byte].partition("=")
        yield name.strip().lower(), value.strip().strip("\"'")
