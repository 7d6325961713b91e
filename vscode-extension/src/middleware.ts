// Keeps users' text as text where VS Code itself shows the server's words.

import type { Middleware } from "vscode-languageclient/node";
import { plain } from "./messages";

/** VS Code shows why a rename was refused as a notice, and the reason may quote a name. */
async function withPlainRefusal<T>(answer: T): Promise<Awaited<T>> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof Error) error.message = plain(error.message);
    throw error;
  }
}

export const middleware: Middleware = {
  prepareRename: (document, position, token, next) =>
    withPlainRefusal(next(document, position, token)),
  provideRenameEdits: (document, position, name, token, next) =>
    withPlainRefusal(next(document, position, name, token)),
};
