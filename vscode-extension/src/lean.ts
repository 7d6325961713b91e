// What the server is asked about Lean files. All else there is left to Lean's own extension.

import {
  CodeActionRequest,
  CodeLensRequest,
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  DidSaveTextDocumentNotification,
  HoverRequest,
  type LanguageClient,
  type StaticFeature,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";

// By pattern, since without the Lean 4 extension such a file is plain text.
const documentSelector = [{ scheme: "file", pattern: "**/*.lean" }];

/** The client sets this up at each start of the server, and clears it with its own features. */
export function leanFiles(client: LanguageClient): StaticFeature {
  const forLean = <T>(more: T) => ({ id: "lean", registerOptions: { ...more, documentSelector } });
  return {
    initialize({ codeActionProvider }) {
      const syncKind = TextDocumentSyncKind.Incremental;
      const actions = typeof codeActionProvider === "object" ? codeActionProvider : {};
      client.getFeature(DidOpenTextDocumentNotification.method).register(forLean({}));
      client.getFeature(DidChangeTextDocumentNotification.method).register(forLean({ syncKind }));
      client.getFeature(DidSaveTextDocumentNotification.method).register(forLean({}));
      client.getFeature(DidCloseTextDocumentNotification.method).register(forLean({}));
      client.getFeature(CodeLensRequest.method).register(forLean({}));
      client.getFeature(HoverRequest.method).register(forLean({}));
      client.getFeature(CodeActionRequest.method).register(forLean(actions));
    },
    fillClientCapabilities() {},
    getState: () => ({ kind: "static" }),
    clear() {},
  };
}
