"""Follows the client's `atlasLsp` settings, whether it sends them or waits to be asked."""

from concurrent.futures import Future
from typing import Any

from lsprotocol import types

from atlas_lsp.server.language_server import AtlasServer

_SECTION = "atlasLsp"


class ClientSettings:
    """Keeps `server.options` up to date. Settings that we asked for override unasked ones."""

    def __init__(self, server: AtlasServer) -> None:
        self._server = server
        self._sent = dict(server.options)
        self._question: Future[Any] | None = None

    def take(self, settings: object) -> None:
        """Takes settings that the client sent unasked."""
        options = self._options_in(settings)
        self._sent |= options
        self._server.set_options(options)

    def subscribe(self) -> None:
        """Subscribes to changes of settings, since some clients send none otherwise."""
        if self._server.supports("workspace.did_change_configuration.dynamic_registration"):
            method = types.WORKSPACE_DID_CHANGE_CONFIGURATION
            options = types.DidChangeConfigurationRegistrationOptions(_SECTION)
            registration = types.Registration("configuration", method, options)
            self._server.client_register_capability(types.RegistrationParams([registration]))

    def ask(self) -> None:
        """Asks for the settings, if the client can be asked. Nothing waits for its answer."""
        if self._server.supports("workspace.configuration"):
            params = types.ConfigurationParams([types.ConfigurationItem(section=_SECTION)])
            self._question = self._server.workspace_configuration(params)
            self._question.add_done_callback(self._take_answer)

    def _take_answer(self, question: Future[Any]) -> None:
        if question is self._question and not (question.cancelled() or question.exception()):
            section = next(iter(question.result() or ()), None)
            self._server.set_options(self._sent | self._options_in(section))

    def _options_in(self, settings: object) -> dict[str, bool]:
        """The options that we know in some settings: at the top level, or under our section."""
        section = settings.get(_SECTION, settings) if isinstance(settings, dict) else None
        given = section.items() if isinstance(section, dict) else ()
        return {name: on for name, on in given if name in self._sent and isinstance(on, bool)}
