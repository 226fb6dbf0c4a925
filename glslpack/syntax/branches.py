"""Removes the conditionals that a preprocessor can decide."""

from glslpack.syntax.outline import BRANCHES, OPENERS, Directive, Piece, directive
from glslpack.syntax.preprocessor import Preprocessor


def prune(preprocessor: Preprocessor, piece: Piece, line: int = 0) -> Piece | None:
    """Feed the next piece, and return what is left of it once decided branches are gone."""
    if not isinstance(piece, Directive):
        return piece if preprocessor.live else None
    if piece.name == "endif" and preprocessor.conditionals:
        was_open = preprocessor.conditionals[-1].is_open
        preprocessor.feed(piece, line)
        return piece if was_open else None
    preprocessor.feed(piece, line)
    if not preprocessor.live:
        return None
    if piece.name not in OPENERS | BRANCHES or not preprocessor.conditionals:
        return piece
    *earlier, verdict = preprocessor.conditionals[-1].verdicts
    if None in earlier:
        return directive("#else\n", piece.line) if verdict and piece.name == "elif" else piece
    if verdict:
        return None
    return directive(f"#if {piece.argument}\n", piece.line) if earlier else piece
