"""The fixes at a place in a file: as code actions, or as commands for a client that has none."""

import zlib
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.companions.ledger.editor import pin
from atlas_lsp.engine.findings import Finding, Safety
from atlas_lsp.ide import fixes
from atlas_lsp.importing.links.editor import script_for_sorry
from atlas_lsp.server.language_server import AtlasServer, Purpose
from atlas_lsp.server.rendering import SOURCE
from atlas_lsp.server.session import ContentModified
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.server.workspace_edits import apply_edit, workspace_edit
from atlas_lsp.text.edits import Edit
from atlas_lsp.text.tree import Span
from atlas_lsp.workspace.fixing import FileEdits

MOST_FIXES = 50
_COMMAND = "atlas-lsp.quickFix"


class _QuickFix(NamedTuple):
    title: str
    edits: dict[str, list[Edit]]  # By file.
    finding: Finding | None = None
    is_preferred: bool | None = None

    @property
    def checksum(self) -> int:
        """Identifies the fix among those at its place, as a number that fits LSP's integers."""
        return zlib.crc32(ascii(self.edits).encode()) >> 1

    def edit(self, server: AtlasServer, view: View) -> types.WorkspaceEdit:
        """Its edits in LSP's form."""
        files = [FileEdits(view.folder, *pair) for pair in self.edits.items()]
        return workspace_edit(server, view, files)


def as_actions(server: AtlasServer, view: View, span: Span) -> list[types.CodeAction]:
    """The fixes at a place, each with its edit."""
    marks_preferred = server.supports("text_document.code_action.is_preferred_support")
    return [
        types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            diagnostics=[_diagnostic(view, fix.finding)] if fix.finding else None,
            is_preferred=fix.is_preferred if marks_preferred else None,
            edit=fix.edit(server, view),
        )
        for fix in _fixes_at(view, span)
    ]


def as_commands(view: View, uri: str, span: Span) -> list[types.Command]:
    """The fixes at a place. A command holds no edit, since the text may change before it is run."""
    return [
        types.Command(fix.title, _COMMAND, arguments=[uri, *span, fix.checksum])
        for fix in _fixes_at(view, span)
    ]


def register(server: AtlasServer) -> None:
    """Adds the command that makes a quick fix to a server."""

    async def apply(params: Encoded) -> int:
        return int(await apply_edit(server, params))

    @server.on_command(_COMMAND, Purpose.edit, then=apply)
    def on_command(view: View, start: int, end: int, checksum: int) -> Encoded:
        for fix in _fixes_at(view, (start, end)):
            if fix.checksum == checksum:
                params = types.ApplyWorkspaceEditParams(fix.edit(server, view), fix.title)
                return server.protocol.encode(params)
        raise ContentModified


def _fixes_at(view: View, span: Span) -> Iterable[_QuickFix]:
    snapshot = view.snapshot
    found: dict[tuple[Edit, ...], _QuickFix] = {}  # Findings can share a fix.
    for finding, fix in islice(fixes.fixes_at(snapshot, view.file, span), MOST_FIXES):
        if by_file := fixes.edits_by_file(snapshot, finding, fix):
            quick = _QuickFix(fix.title, by_file, finding, fix.safety < Safety.manual)
            found.setdefault(tuple(next(iter(by_file.values()))), quick)
    if edits := pin(snapshot, view.file, span[0]):
        found[tuple(edits)] = _QuickFix("Pin the lemma's digest", {view.file: edits})
    for title, edit in script_for_sorry(snapshot, view.file, span):
        found[edit,] = _QuickFix(title, {view.file: [edit]})
    return found.values()


def _diagnostic(view: View, finding: Finding) -> types.Diagnostic:
    return types.Diagnostic(
        view.range(view.snapshot.place(finding).span),
        view.snapshot.detail(finding).message,
        severity=types.DiagnosticSeverity(finding.rule.severity),
        code=finding.rule.code,
        source=SOURCE,
    )
