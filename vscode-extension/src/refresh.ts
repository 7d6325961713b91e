// The Refresh Stale Declarations command.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { WorkspaceEdit } from "vscode-languageclient/node";
import { chooseAtlas } from "./choose";
import { save } from "./cli";
import { count, series, tell } from "./messages";
import type { Server } from "./server";

interface Plan {
  edit: WorkspaceEdit;
  files: { uri: string; values: number }[];
  /** What could not be checked, or stays stale. Empty if all is known to be fresh. */
  rest: string;
}

export async function refreshStale(server: Server): Promise<void> {
  const atlas = await chooseAtlas(server);
  if (!atlas) return;
  if (!atlas.file) throw new Error("The atlas cannot be checked, so nothing was refreshed.");
  // An older server, such as a workspace's own, makes the edit itself.
  if (!server.hasCommand("planRefresh")) return server.command("refreshStale", atlas.file);
  const { edit, files, rest } = await server.command<Plan>("planRefresh", atlas.file);
  const severity = rest ? "warning" : "info";
  if (!files.length) return tell(severity, rest || "No tag or declaration is stale.");
  if (!(await server.apply(edit)))
    throw new Error("A file changed meanwhile, or cannot be edited, so nothing was refreshed.");

  const uris = files.map(({ uri }) => vscode.Uri.parse(uri));
  const documents = await Promise.all(uris.map((uri) => vscode.workspace.openTextDocument(uri)));
  const changes = files.map(
    ({ values }, index) => `${count(values, "value")} in ${basename(uris[index].fsPath)}`,
  );
  const label = files.length === 1 ? "Save" : `Save ${count(files.length, "File")}`;
  const buttons = documents.some((one) => one.isDirty) ? { [label]: () => save(documents) } : {};
  tell(severity, `Refreshed ${series(changes)}. ${rest}`.trim(), buttons);
}
