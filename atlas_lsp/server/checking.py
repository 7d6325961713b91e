"""The job that checks one atlas off the loop: it analyses it, and renders its diagnostics."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import MARKERS
from atlas_lsp.engine.context import Answers
from atlas_lsp.server import uris
from atlas_lsp.server.buffers import Buffer, OpenBuffers
from atlas_lsp.server.rendering import Diagnostics, Source, render_failure, render_file
from atlas_lsp.text.file import File
from atlas_lsp.text.lines import Lines
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import Examined, examine
from atlas_lsp.workspace.paths import comparable
from atlas_lsp.workspace.settings import BUILT_IN_POLICY, SettingsError


class Job(NamedTuple):
    """The input of one check. Nothing in it changes, so the check can run on a thread."""

    folder: str
    uri: str
    buffers: OpenBuffers
    encoding: str
    answers: Answers
    shows_related: bool
    root: str  # The folder from which `--check` would find the atlas, for `exclude`.

    def files(self) -> dict[str, File]:
        """The unsaved texts, as an analysis takes them."""
        return {key: buffer.file for key, buffer in self.buffers.items()}


class AnalysedText(NamedTuple):
    """One of an atlas's files as it was analysed, with the buffer that stood in for it if any."""

    uri: str
    lines: Lines
    buffer: Buffer | None


class Posting(NamedTuple):
    """An atlas's diagnostics for one URI. `buffer` is the document open under that URI."""

    diagnostics: str
    buffer: Buffer | None = None


class JobResult(NamedTuple):
    """The result of a job. Nothing in it changes, so requests can read it on any thread."""

    job: Job
    examined: Examined
    texts: Mapping[str, AnalysedText]
    rendered: Mapping[str, Diagnostics]
    postings: Mapping[str, Posting]

    @property
    def tokens(self) -> frozenset[str]:
        """The forbidden tokens of this atlas, which must be masked in output."""
        snapshot = self.examined.snapshot
        return (snapshot.settings.policy if snapshot else BUILT_IN_POLICY).token_texts

    def own_name(self, file: str) -> str | None:
        """The atlas's name for a file. One that comes from a path may be in another letter case."""
        if file in self.texts:
            return file
        return next((name for name in self.texts if comparable(name) == comparable(file)), None)


def check(job: Job, disk: Disk, earlier: JobResult | None) -> JobResult:
    """Checks an atlas, and reuses what it can of the earlier result."""
    old_snapshot = earlier.examined.snapshot if earlier else None
    examined = examine(job.folder, disk, job.files(), old_snapshot, job.answers, job.root)
    if (snapshot := examined.snapshot) is None:
        assert examined.failure
        if examined.excluded or MARKERS.isdisjoint(examined.inputs.trails):  # Excluded, or gone.
            return JobResult(job, examined, {}, {}, {})
        posting = Posting(render_failure(examined.failure))
        return JobResult(job, examined, {}, {}, {_settings_uri(job, examined.failure): posting})
    is_spelt_alike = earlier and earlier.job.uri == job.uri
    texts = _texts(job, examined, snapshot, earlier.texts if earlier and is_spelt_alike else {})
    # Most sources have nothing to show, and those cost nothing here.
    names = [*snapshot.files]
    names += (
        name
        for name in snapshot.sources
        if name not in snapshot.files and (texts[name].buffer or snapshot.has_findings(name))
    )
    documents = snapshot.documents
    sources = {name: Source(one.uri, one.lines, documents.get(name)) for name, one in texts.items()}
    rendered, postings = {}, {}
    for name in () if examined.excluded else names:
        old = earlier.rendered.get(name) if earlier else None
        rendered[name] = render_file(snapshot, name, sources, old, related=job.shows_related)
        # Under the atlas's own name for the file, even if the buffer is that of a link's target.
        buffer = texts[name].buffer
        own = buffer if buffer and buffer.key == examined.inputs.trail(name)[0] else None
        if name in snapshot.files:
            uri = own.uri if own else uris.join(job.uri, name)
        else:
            uri, own = texts[name].uri, buffer
        postings[uri] = Posting(rendered[name].text, own)
    return JobResult(job, examined, texts, rendered, postings)


def _texts(
    job: Job, examined: Examined, snapshot: Snapshot, earlier: Mapping[str, AnalysedText]
) -> dict[str, AnalysedText]:
    texts = {}
    for name, file in snapshot.every_file.items():
        trail, old = examined.inputs.trail(name), earlier.get(name)
        if buffer := next(filter(None, map(job.buffers.get, trail)), None):
            texts[name] = AnalysedText(buffer.uri, buffer.lines, buffer)
        elif old and old.lines.text is file.text and not old.buffer:
            texts[name] = old
        else:
            is_own = name in snapshot.files
            uri = uris.join(job.uri, name) if is_own else uris.beside(job.uri, job.folder, name)
            texts[name] = AnalysedText(uri, Lines(file.text, job.encoding), None)
    return texts


def _settings_uri(job: Job, failure: SettingsError) -> str:
    """The broken file, spelt as the client spells the atlas."""
    if buffer := job.buffers.get(comparable(failure.path)):
        return buffer.uri
    relative = os.path.relpath(failure.path, job.folder).replace(os.sep, "/")
    return uris.beside(job.uri, job.folder, relative)
