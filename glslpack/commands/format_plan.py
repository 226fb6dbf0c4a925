"""What `glslpack format` is going to write, and what it leaves alone."""

from dataclasses import dataclass, field

from glslpack.diagnostics import Code, Diagnostic, GlslpackError, failure
from glslpack.output.results import Skipped
from glslpack.output.source_edits import FileEdit, require_writable, write_edits


@dataclass
class FormatPlan:
    """The outcome for some files."""

    files: list[FileEdit] = field(default_factory=list)
    """Each file that can be formatted, whether or not that changes it."""
    errors: list[Diagnostic] = field(default_factory=list)
    """Why each of the others is refused."""
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def edits(self) -> list[FileEdit]:
        return [file for file in self.files if file.after != file.before]

    def write(self) -> None:
        """Writes the files that may be changed, and moves the others to `errors`.

        Raises GlslpackError.
        """
        for edit in self.edits:
            try:
                require_writable(edit.path, edit.name)
            except GlslpackError as error:
                self.files.remove(edit)
                refusal = error.diagnostics[0].message
                help = "make it writable, or exclude it"
                self.errors += failure(Code.CANNOT_FORMAT, refusal, help).diagnostics
        write_edits(self.edits)
