"""The requests. Each asks `editor/`, and puts the answer into the protocol's types."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from glslpack.diagnostics import Fix, GlslpackError
from glslpack.editor import completion, fixes, hover, references
from glslpack.editor.project import Project
from glslpack.lsp.publishing import as_published
from glslpack.lsp.workspace import Workspace
from glslpack.source.top_level import TopLevelName, declared_in

BUNDLE = "glslpack/bundle"
FEATURES: dict[str, tuple[Callable[[Workspace, Any], object], object]] = {}
"""For each method, its handler and the options that are announced for it."""

_Handler = TypeVar("_Handler", bound=Callable[[Workspace, Any], object])
_START = types.Position(0, 0)
_MAX_SYMBOLS = 1000
_Item, _Symbol = types.CompletionItemKind, types.SymbolKind
_ITEM_KINDS = {
    "function": _Item.Function, "struct": _Item.Struct, "type": _Item.Class,
    "member": _Item.Field, "swizzle": _Item.Field, "keyword": _Item.Keyword,
    "constant": _Item.Constant, "macro": _Item.Constant, "file": _Item.File, "folder": _Item.Folder,
}  # fmt: skip
_SYMBOL_KINDS = {
    "function": _Symbol.Function, "struct": _Symbol.Struct, "member": _Symbol.Field,
    "constant": _Symbol.Constant, "macro": _Symbol.Constant, "variable": _Symbol.Variable,
}  # fmt: skip
_MARKDOWN_ESCAPES = {ord(each): f"\\{each}" for each in "\\`*_[]<>#|~!&"}


def _feature(method: str, options: object = None) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        FEATURES[method] = handler, options
        return handler

    return register


@contextlib.contextmanager
def _refusing() -> Iterator[None]:
    """Turns a refusal into the error that an editor shows to its user."""
    try:
        yield
    except GlslpackError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None


@_feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(workspace: Workspace, params: types.DefinitionParams) -> list[types.Location]:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    return [workspace.location(project, each) for each in hover.definitions_at(project, cursor)]


@_feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(workspace: Workspace, params: types.ReferenceParams) -> list[types.Location]:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    return [
        workspace.location(project, use.occurrence.span)
        for use in references.references(project, cursor)
        if params.context.include_declaration or not use.is_declaration
    ]


@_feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(
    workspace: Workspace, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    spans = (use.occurrence.span for use in references.highlights(project, cursor))
    return [types.DocumentHighlight(workspace.range(project, each)) for each in spans]


@_feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _document_symbols(
    workspace: Workspace, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol]:
    project, cursor = workspace.cursor(params.text_document.uri, _START)

    def symbol(each: TopLevelName) -> types.DocumentSymbol:
        whole, name = (workspace.range(project, span) for span in (each.whole, each.span))
        members = [*map(symbol, each.members)] or None
        kind = _SYMBOL_KINDS[each.kind]
        return types.DocumentSymbol(each.name, kind, whole, name, each.detail, children=members)

    return [*map(symbol, declared_in(cursor.source))]


@_feature(types.WORKSPACE_SYMBOL)
def _workspace_symbols(
    workspace: Workspace, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    projects = [*workspace.projects.values(), *map(workspace.project_in, workspace.folders)]
    found: dict[TopLevelName, Project] = {
        each: project
        for project in dict.fromkeys(projects)
        for each in project.search(params.query)
    }
    return [
        types.SymbolInformation(
            workspace.location(found[each], each.span), each.name, _SYMBOL_KINDS[each.kind]
        )
        for each in sorted(found, key=lambda each: len(each.name))[:_MAX_SYMBOLS]
    ]


@_feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(workspace: Workspace, params: types.PrepareRenameParams) -> types.Range:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    with _refusing():
        return workspace.range(project, references.renamable(project, cursor)[0].occurrence.span)


@_feature(types.TEXT_DOCUMENT_RENAME)
def _rename(workspace: Workspace, params: types.RenameParams) -> types.WorkspaceEdit:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    with _refusing():
        return workspace.edit(project, references.rename(project, cursor, params.new_name))


@_feature(types.TEXT_DOCUMENT_HOVER)
def _hover(workspace: Workspace, params: types.HoverParams) -> types.Hover | None:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    if not (found := hover.hover(project, cursor)):
        return None
    blocks = [f"```glsl\n{found.code}\n```"] * bool(found.code)
    blocks += (each.translate(_MARKDOWN_ESCAPES).replace("\n", "  \n") for each in found.paragraphs)
    content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(blocks))
    return types.Hover(content, workspace.range(project, found.span) if found.span else None)


@_feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))
def _signature_help(
    workspace: Workspace, params: types.SignatureHelpParams
) -> types.SignatureHelp | None:
    if not (
        found := hover.signatures(*workspace.cursor(params.text_document.uri, params.position))
    ):
        return None
    signatures = [
        types.SignatureInformation(
            each.signature,
            about or None,
            [*map(types.ParameterInformation, each.parameters or ())],
            found.argument,
        )
        for each, about in found.overloads
    ]
    return types.SignatureHelp(signatures, found.likeliest, found.argument)


@_feature(types.TEXT_DOCUMENT_INLAY_HINT)
def _inlay_hints(workspace: Workspace, params: types.InlayHintParams) -> list[types.InlayHint]:
    project, cursor = workspace.cursor(params.text_document.uri, params.range.start)
    lines = range(cursor.at[0], params.range.end.line + 2)
    indexes = list(project.indexes(cursor.path))
    # The stages of a one-file program each compile their own part of it.
    stages = {each.bundle.stage: each for each in reversed(indexes)}.values()
    hints = dict(
        hint for each in stages for hint in hover.parameter_hints(each, cursor.path, lines)
    )
    kind = types.InlayHintKind.Parameter
    return [
        types.InlayHint(workspace.range(project, span).start, f"{name}:", kind, padding_right=True)
        for span, name in sorted(hints.items())
    ]


@_feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([*'.#"</']))
def _completion(workspace: Workspace, params: types.CompletionParams) -> types.CompletionList:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    span, candidates, is_partial = completion.complete(project, cursor)

    def item(rank: int, each: completion.Candidate) -> types.CompletionItem:
        # Editors find the start of a name by themselves, but not that of a file's.
        path = Fix("", span, each.text) if each.kind in ("file", "folder") else None
        return types.CompletionItem(
            each.text,
            kind=_ITEM_KINDS.get(each.kind, _Item.Variable),
            detail=each.detail or None,
            documentation=each.about or None,
            sort_text=f"{rank:05}",
            text_edit=path and workspace.text_edit(project, path),
            additional_text_edits=each.include and [workspace.text_edit(project, each.include)],
        )

    return types.CompletionList(is_partial, [item(*each) for each in enumerate(candidates)])


@_feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def _code_actions(workspace: Workspace, params: types.CodeActionParams) -> list[types.CodeAction]:
    project, cursor = workspace.cursor(params.text_document.uri, params.range.start)
    lines = range(cursor.at[0], params.range.end.line + 2)
    return [
        types.CodeAction(
            each.title,
            types.CodeActionKind.QuickFix,
            [as_published(workspace, project, cursor.path, each.diagnostic)],
            each.is_certain or None,
            edit=workspace.edit(project, each.edits),
        )
        for each in fixes.quick_fixes(project, cursor.source, lines)
    ]


@_feature(BUNDLE)
def _bundle(workspace: Workspace, params: Any) -> dict[str, str]:
    """The bundle of a document's entry, before it is optimised."""
    project, cursor = workspace.cursor(params.textDocument.uri, _START)
    shaders = [each.shader for each in project.indexes(cursor.path)]
    shader = next((each for each in shaders if each.job.path == cursor.path), shaders[0])
    if not shader.bundle.text:
        with _refusing():
            raise GlslpackError(*shader.diagnostics)
    return {
        "uri": workspace.uri(shader.job.path),
        "name": shader.job.name,
        "folder": workspace.uri(project.settings.base),
        "text": shader.bundle.text,
    }
