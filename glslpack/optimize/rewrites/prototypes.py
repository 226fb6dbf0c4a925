"""Removes the prototype of a function that nothing calls before its definition."""

from glslpack.optimize.context import PassContext
from glslpack.optimize.placeholders import is_placeholder
from glslpack.syntax import tree


def remove_prototypes(context: PassContext) -> None:
    waiting: dict[tree.Symbol, list[tuple[list[tree.Node], tree.Node]]] = {}
    for part, node in list(context.nodes()):
        if isinstance(node, tree.Function) and node.symbol and is_placeholder(node.name):
            if node.body is None:
                waiting.setdefault(node.symbol, []).append((part.nodes, node))
            elif not part.condition:
                for nodes, prototype in waiting.pop(node.symbol, ()):
                    nodes[:] = [each for each in nodes if each is not prototype]
        for call in tree.find(node, tree.Call) if waiting else ():
            for target in call.targets:
                waiting.pop(target, None)
