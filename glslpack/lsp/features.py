"""The request handlers. Each asks `editor/`, and puts the answer into the protocol's types."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from glslpack.diagnostics import Fix, GlslpackError, Span
from glslpack.editor import code_bindings, completion, fixes, hover, references, renaming
from glslpack.editor.cursor import Cursor
from glslpack.editor.folding import folds
from glslpack.editor.inlay_hints import parameter_hints
from glslpack.editor.lines import text_at
from glslpack.editor.places import cursors_at, written
from glslpack.editor.project import Project
from glslpack.editor.signatures import signatures
from glslpack.editor.swatches import respelt, swatches
from glslpack.lsp.publishing import as_published
from glslpack.lsp.workspace import NoGlslError, Workspace
from glslpack.source.code_files import is_code_file
from glslpack.source.files import Source
from glslpack.source.top_level import TopLevelName, declared_in

BUNDLE = "glslpack/bundle"
FEATURES: dict[str, tuple[Callable[[Workspace, Any], object], object]] = {}
"""For each method, its handler and the options that are announced for it."""

_Handler = TypeVar("_Handler", bound=Callable[[Workspace, Any], object])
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
_MARKDOWN_ESCAPES = {ord(sign): f"\\{sign}" for sign in "\\`*_[]<>#|~!&"} | {ord("\n"): "  \n"}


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


def _shader_file(workspace: Workspace, uri: str) -> tuple[Project, Source]:
    """A document that is GLSL throughout. Raises NoGlslError."""
    project, file = workspace.document(uri)
    if is_code_file(file.path):
        raise NoGlslError(uri)
    return project, file


def _range_here(workspace: Workspace, project: Project, uri: str, span: Span) -> types.Range | None:
    """The range of a span, unless a splice has brought its text from another document."""
    is_here = written(project, span).file == workspace.path(uri)
    return workspace.range(project, span) if is_here else None


def _requested_name(
    workspace: Workspace, params: Any, *, only_in_quotes: bool = False
) -> tuple[Project, list[Cursor], Span | None]:
    """The project and the cursors that a request is about. Raises NoGlslError.

    In GLSL there is one cursor. For a uniform or an attribute that the application's code names,
    there is one on each declaration, and the third value is the name's place in that code.
    """
    uri = params.text_document.uri
    project, at = workspace.span(uri, types.Range(params.position, params.position))
    if cursors := cursors_at(project, workspace.document(uri)[1], at.start):
        return project, cursors[:1], None
    name, place = code_bindings.binding_at(project, at) or ("", None)
    # The language's own server renames a property.
    if place and (not only_in_quotes or code_bindings.is_in_string(project, name, place)):
        uses = code_bindings.uses_bound_at(project, name, {place})
        cursors = code_bindings.declarations(project, uses, name)
    if not cursors:
        raise NoGlslError(uri)
    return project, cursors, place


@_feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(workspace: Workspace, params: types.DefinitionParams) -> list[types.Location]:
    project, cursors, _ = _requested_name(workspace, params)
    spans = [span for cursor in cursors for span in hover.definitions_at(project, cursor)]
    spans = spans or code_bindings.macro_definitions(project, cursors[0])
    places = dict.fromkeys(written(project, span) for span in spans)
    return [workspace.location(project, span) for span in places]


@_feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(workspace: Workspace, params: types.ReferenceParams) -> list[types.Location]:
    project, cursors, _ = _requested_name(workspace, params)
    uses = [use for cursor in cursors for use in references.references(project, cursor)]
    shown = (use for use in uses if params.context.include_declaration or not use.is_declaration)
    in_code = sorted(code_bindings.code_places(project, references.meanings_of(uses)))
    places = dict.fromkeys([*(written(project, use.occurrence.span) for use in shown), *in_code])
    return [workspace.location(project, span) for span in places]


@_feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(
    workspace: Workspace, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    spans = (use.occurrence.span for use in references.highlights(project, cursor))
    ranges = (_range_here(workspace, project, params.text_document.uri, span) for span in spans)
    return [*map(types.DocumentHighlight, filter(None, ranges))]


@_feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _document_symbols(
    workspace: Workspace, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    project, file = _shader_file(workspace, params.text_document.uri)
    names = declared_in(file)
    if not workspace.capability(
        "text_document.document_symbol.hierarchical_document_symbol_support"
    ):
        owners = {member: top for top in names for member in top.members}
        return [
            _symbol_information(workspace, project, name, owners.get(name))
            for name in (*names, *owners)
        ]

    def symbol(top: TopLevelName) -> types.DocumentSymbol:
        whole, name = (workspace.range(project, span) for span in (top.whole, top.span))
        members = [*map(symbol, top.members)] or None
        kind = _SYMBOL_KINDS[top.kind]
        return types.DocumentSymbol(top.name, kind, whole, name, top.detail, children=members)

    return [*map(symbol, names)]


def _symbol_information(
    workspace: Workspace, project: Project, name: TopLevelName, owner: TopLevelName | None = None
) -> types.SymbolInformation:
    location, kind = workspace.location(project, name.span), _SYMBOL_KINDS[name.kind]
    return types.SymbolInformation(location, name.name, kind, container_name=owner and owner.name)


@_feature(types.WORKSPACE_SYMBOL)
def _workspace_symbols(
    workspace: Workspace, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    projects = [*workspace.projects.values(), *map(workspace.project_in, workspace.folders)]
    owners: dict[TopLevelName, Project] = {
        top: project for project in dict.fromkeys(projects) for top in project.search(params.query)
    }
    shortest = sorted(owners, key=lambda top: len(top.name))[:_MAX_SYMBOLS]
    return [_symbol_information(workspace, owners[top], top) for top in shortest]


@_feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(workspace: Workspace, params: types.PrepareRenameParams) -> types.Range | None:
    project, cursors, in_code = _requested_name(workspace, params, only_in_quotes=True)
    with _refusing():
        name = renaming.renamable(project, cursors[0]).references[0].occurrence
    return _range_here(workspace, project, params.text_document.uri, in_code or name.span)


@_feature(types.TEXT_DOCUMENT_RENAME)
def _rename(workspace: Workspace, params: types.RenameParams) -> types.WorkspaceEdit:
    project, cursors, _ = _requested_name(workspace, params, only_in_quotes=True)
    with _refusing():
        return workspace.edit(project, renaming.rename(project, cursors[0], params.new_name))


@_feature(types.TEXT_DOCUMENT_HOVER)
def _hover(workspace: Workspace, params: types.HoverParams) -> types.Hover | None:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    if not (shown := hover.hover(project, cursor)):
        return None
    kind, *_ = workspace.capability("text_document.hover.content_format") or [
        types.MarkupKind.Markdown
    ]
    code, paragraphs = shown.code, shown.paragraphs
    if kind == types.MarkupKind.Markdown:
        code = code and f"```glsl\n{code}\n```"
        paragraphs = [text.translate(_MARKDOWN_ESCAPES) for text in paragraphs]
    content = types.MarkupContent(kind, "\n\n".join(filter(None, [code, *paragraphs])))
    uri = params.text_document.uri
    return types.Hover(content, shown.span and _range_here(workspace, project, uri, shown.span))


@_feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","]))
def _signature_help(
    workspace: Workspace, params: types.SignatureHelpParams
) -> types.SignatureHelp | None:
    if not (call := signatures(*workspace.cursor(params.text_document.uri, params.position))):
        return None
    shown = [
        types.SignatureInformation(
            overload.signature,
            about or None,
            [*map(types.ParameterInformation, overload.parameters or ())],
            call.argument,
        )
        for overload, about in call.overloads
    ]
    return types.SignatureHelp(shown, call.likeliest, call.argument)


@_feature(types.TEXT_DOCUMENT_INLAY_HINT)
def _inlay_hints(workspace: Workspace, params: types.InlayHintParams) -> list[types.InlayHint]:
    project, shown = workspace.span(params.text_document.uri, params.range)
    kind = types.InlayHintKind.Parameter
    return [
        types.InlayHint(workspace.range(project, span).start, f"{name}:", kind, padding_right=True)
        for span, name in parameter_hints(project, shown)
    ]


@_feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([*'.#"</']))
def _completion(workspace: Workspace, params: types.CompletionParams) -> types.CompletionList:
    project, cursor = workspace.cursor(params.text_document.uri, params.position)
    span, candidates, is_partial = completion.complete(project, cursor)

    def item(rank: int, offer: completion.Candidate) -> types.CompletionItem:
        # Editors find the start of a name by themselves, but not the start of a file name.
        path = Fix("", span, offer.text) if offer.kind in ("file", "folder") else None
        return types.CompletionItem(
            offer.text,
            kind=_ITEM_KINDS.get(offer.kind, _Item.Variable),
            detail=offer.detail or None,
            documentation=offer.about or None,
            sort_text=f"{rank:05}",
            text_edit=path and workspace.text_edit(project, path),
            additional_text_edits=offer.include and [workspace.text_edit(project, offer.include)],
        )

    return types.CompletionList(is_partial, [item(*pair) for pair in enumerate(candidates)])


@_feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def _code_actions(workspace: Workspace, params: types.CodeActionParams) -> list[types.CodeAction]:
    project, asked = workspace.span(params.text_document.uri, params.range)
    # An editor asks for other kinds on every save, and fixes take time to prove.
    if params.context.only and not {"", types.CodeActionKind.QuickFix} & {*params.context.only}:
        return []
    return [
        types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            [as_published(workspace, project, asked.file, fix.diagnostic)],
            fix.is_certain or None,
            types.CodeActionDisabled(fix.refusal) if fix.refusal else None,
            edit=workspace.edit(project, fix.edits),
        )
        for fix in fixes.quick_fixes(project, asked)
        if not fix.refusal or workspace.capability("text_document.code_action.disabled_support")
    ]


@_feature(types.TEXT_DOCUMENT_FORMATTING)
def _format(workspace: Workspace, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    return _formatting_edits(workspace, params.text_document.uri, None)


@_feature(types.TEXT_DOCUMENT_RANGE_FORMATTING)
def _format_range(
    workspace: Workspace, params: types.DocumentRangeFormattingParams
) -> list[types.TextEdit]:
    start, end = params.range.start, params.range.end
    # A selection of whole lines ends at the start of the next.
    last = end.line + bool(end.character or end.line == start.line)
    return _formatting_edits(workspace, params.text_document.uri, range(start.line + 1, last + 1))


def _formatting_edits(workspace: Workspace, uri: str, lines: range | None) -> list[types.TextEdit]:
    """The edits that `glslpack format` would make. The editor's tab size is ignored."""
    from glslpack.format import FormatError, format_edits, indent_for

    project, file = _shader_file(workspace, uri)
    text, hosts = workspace.text(file), project.settings.options.hosts
    sought = project.session.strings.application.sought_in([file.path]).get(file.path, ())
    with _refusing():
        indent = indent_for(file.path)
        try:
            edits = format_edits(text, indent, lines=lines, hosts=hosts, sought=sought)
        except FormatError as error:
            raise error.for_file(file.name) from None
    return workspace.offset_edits(text, edits)


@_feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
def _folding_ranges(
    workspace: Workspace, params: types.FoldingRangeParams
) -> list[types.FoldingRange]:
    _, file = _shader_file(workspace, params.text_document.uri)
    return [
        types.FoldingRange(first - 1, last - 1, kind=kind or None)
        for first, last, kind in folds(file)
    ]


@_feature(types.TEXT_DOCUMENT_DOCUMENT_COLOR)
def _colors(
    workspace: Workspace, params: types.DocumentColorParams
) -> list[types.ColorInformation]:
    project, file = _shader_file(workspace, params.text_document.uri)
    return [
        types.ColorInformation(workspace.range(project, span), types.Color(*rgba))
        for span, rgba in swatches(file)
    ]


@_feature(types.TEXT_DOCUMENT_COLOR_PRESENTATION)
def _color_presentations(
    workspace: Workspace, params: types.ColorPresentationParams
) -> list[types.ColorPresentation]:
    uri, color = params.text_document.uri, params.color
    written = text_at(_shader_file(workspace, uri)[1], workspace.span(uri, params.range)[1])
    text = respelt(written, (color.red, color.green, color.blue, color.alpha))
    return [types.ColorPresentation(text, types.TextEdit(params.range, text))]


@_feature(BUNDLE)
def _bundle(workspace: Workspace, params: Any) -> dict[str, str]:
    """The bundle of a document's entry, before it is optimised."""
    project, file = _shader_file(workspace, params.textDocument.uri)
    shaders = [index.shader for index in project.indexes(file.path)]
    shader = next((stage for stage in shaders if stage.job.path == file.path), shaders[0])
    if not shader.bundle.text:
        with _refusing():
            raise GlslpackError(*shader.diagnostics)
    return {
        "uri": workspace.uri(shader.job.path),
        "name": shader.job.name,
        "folder": workspace.uri(project.settings.base),
        "text": shader.bundle.text,
    }
