// Notices the first atlas of a window. Until there is one, no server runs and nothing is shown.

import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import * as vscode from "vscode";

/** What is in these belongs to a tool, or to another project. */
const FOREIGN = [".git", ".lake", ".venv", "node_modules"];

/** Whether a path has one of these names, or is a folder with such a file somewhere in it. */
async function holds(path: string, names: string[]): Promise<boolean> {
  if (names.includes(basename(path))) return true;
  for (const entry of await readdir(path, { withFileTypes: true }).catch(() => [])) {
    if (names.includes(entry.name)) return true;
    const isOwnFolder = entry.isDirectory() && !FOREIGN.includes(entry.name);
    if (isOwnFolder && (await holds(join(path, entry.name), names))) return true;
  }
  return false;
}

/** Calls `begin` once, as soon as a file with one of these names is open or in the workspace. */
export function onFirstAtlas(names: string[], begin: () => void): vscode.Disposable {
  let isWaiting = true;
  const seen = (isAtlas: boolean) => {
    if (!(isAtlas && isWaiting)) return;
    isWaiting = false;
    watching.dispose();
    begin();
  };
  const opened = ({ uri }: vscode.TextDocument) =>
    seen(uri.scheme === "file" && names.includes(basename(uri.path)));
  const search = async () => {
    const [wanted, unwanted] = [`**/{${names.join(",")}}`, `**/{${FOREIGN.join(",")}}/**`];
    seen((await vscode.workspace.findFiles(wanted, unwanted, 1)).length > 0);
  };
  const created = async (uri: vscode.Uri) => {
    const steps = vscode.workspace.asRelativePath(uri, false).split(/[\\/]/);
    if (!steps.some((step) => FOREIGN.includes(step))) seen(await holds(uri.fsPath, names));
  };
  // A folder that is filled quickly, or moved in, is one event, with none for its files.
  const watcher = vscode.workspace.createFileSystemWatcher("**/*", false, true, true);
  const watching = vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(created),
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidChangeWorkspaceFolders(search),
  );
  vscode.workspace.textDocuments.forEach(opened);
  if (isWaiting) search();
  return watching;
}
