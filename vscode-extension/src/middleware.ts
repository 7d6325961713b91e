// Where VS Code's handling of the server's answers needs our help.

import * as vscode from "vscode";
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

/**
 * Notes whether the field at the cursor takes one of the server's completions. If not, it is the
 * author's own text, such as a new id. VS Code then suggests what other records have there, and a
 * key binding in package.json makes Tab go to the snippet's next field and not take that.
 */
async function noteChoices(answer?: vscode.CompletionList | vscode.CompletionItem[] | null) {
  const items = Array.isArray(answer) ? answer : (answer?.items ?? []);
  const hasChoices = items.some((item) => item.kind !== vscode.CompletionItemKind.Text);
  await vscode.commands.executeCommand("setContext", "atlasLsp.fieldHasChoices", hasChoices);
}

export const middleware: Middleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const answer = await next(document, position, context, token);
    if (!token.isCancellationRequested) await noteChoices(answer);
    return answer;
  },
  prepareRename: (document, position, token, next) =>
    withPlainRefusal(next(document, position, token)),
  provideRenameEdits: (document, position, name, token, next) =>
    withPlainRefusal(next(document, position, name, token)),
};
