// Which atlas a command is for.

import { basename } from "node:path";
import * as vscode from "vscode";
import { machine } from "./install";
import { typedPath } from "./locate";
import { plain } from "./messages";
import { type Atlas, pathOf, type Server } from "./server";

/** The atlas that the active file is in, or else the first that imports it. */
export function activeAtlas(atlases: Atlas[]): Atlas | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const folder = uri && vscode.Uri.joinPath(uri, "..").fsPath;
  const isActive = (file: string) => vscode.Uri.parse(file).fsPath === uri?.fsPath;
  return (
    atlases.find((atlas) => pathOf(atlas) === folder) ??
    atlases.find((atlas) => atlas.open?.some(isActive))
  );
}

export function atlasItem(atlas: Atlas) {
  const description = vscode.workspace.asRelativePath(pathOf(atlas));
  return { label: basename(pathOf(atlas)), description, atlas };
}

/** Of some atlases, that of the active file, the only one, or the one that the user picks. */
export async function chooseAmong(atlases: Atlas[]): Promise<Atlas | undefined> {
  const obvious = atlases.length === 1 ? atlases[0] : activeAtlas(atlases);
  const options = { title: "Which atlas?" };
  return obvious ?? (await vscode.window.showQuickPick(atlases.map(atlasItem), options))?.atlas;
}

export async function chooseAtlas(server: Server): Promise<Atlas | undefined> {
  const known = activeAtlas(server.atlases);
  if (known) return known;
  const atlases = await server.everyAtlas();
  if (atlases.length) return chooseAmong(atlases);
  throw new Error(
    "No atlas is open. Open one, or run Atlas: Import Lean Statements or Atlas: New Atlas.",
  );
}

/** Where a relative path starts. A workspace may have no folder. */
export const baseFolder = () => vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? machine.home;

export async function askForFolder(title: string): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title,
    prompt: plain(`A folder for the new atlas, from ${baseFolder()}`),
    value: "atlas",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : "Name a folder."),
  });
  return typed && typedPath(machine, baseFolder(), typed);
}
