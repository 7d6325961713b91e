// The Refresh Stale Declarations command.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { WorkspaceEdit } from "vscode-languageclient/node";
import { chooseAtlas } from "./choose";
import { offerToSave } from "./cli";
import { count, series, tell } from "./messages";
import type { Server } from "./server";

interface Plan {
  edit: WorkspaceEdit;
  files: { uri: string; values: number }[];
  /** The open files that it was worked out from. */
  buffers: { uri: string }[];
  /** What could not be checked, or stays stale. Empty if all is known to be fresh. */
  rest: string;
}

export async function refreshStale(server: Server): Promise<void> {
  const atlas = await chooseAtlas(server);
  if (!atlas) return;
  if (!atlas.file) throw new Error("The atlas cannot be checked, so nothing was refreshed.");
  const plan = await server.command<Plan>("planRefresh", atlas.file);
  const { edit, files, buffers, rest } = plan;
  const severity = rest ? "warning" : "info";
  if (!files.length) return tell(severity, rest || "No tag or declaration is stale.");
  if (!(await server.apply(edit)))
    throw new Error("A file changed meanwhile, or cannot be edited, so nothing was refreshed.");

  const pathIn = ({ uri }: { uri: string }) => vscode.Uri.parse(uri).fsPath;
  const changes = files.map(
    (file) => `${count(file.values, "value")} in ${basename(pathIn(file))}`,
  );
  // The new values follow from unsaved edits too, and would be stale on disk without those.
  const buttons = offerToSave([...files, ...buffers].map(({ uri }) => uri));
  tell(severity, `Refreshed ${series(changes)}. ${rest}`.trim(), buttons);
}
