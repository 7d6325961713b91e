// The status item, and which atlas the user is in.

import { basename } from "node:path";
import * as vscode from "vscode";
import { type Atlas, pathOf, type Server } from "./server";

function activeAtlas(server: Server): Atlas | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const folder = uri && vscode.Uri.joinPath(uri, "..").fsPath;
  return server.atlases.find((atlas) => pathOf(atlas) === folder);
}

/** The atlas of the active file, the only one, or the one that the user picks. */
export async function chooseAtlas(server: Server): Promise<Atlas | undefined> {
  if (!server.atlases.length)
    throw new Error("No atlas is open. Open one, or run Atlas: New Atlas.");
  const obvious = server.atlases.length === 1 ? server.atlases[0] : activeAtlas(server);
  const items = server.atlases.map((atlas) => {
    const description = vscode.workspace.asRelativePath(pathOf(atlas));
    return { label: basename(pathOf(atlas)), description, atlas };
  });
  return obvious ?? (await vscode.window.showQuickPick(items, { title: "Which atlas?" }))?.atlas;
}

function describe(server: Server): [text: string, command: string, tooltip: string] | undefined {
  if (server.state === "stopped") {
    return ["$(debug-disconnect) Atlas: server stopped", "atlasLsp.restart", "Start the server"];
  }
  if (server.state === "starting") {
    return ["$(sync~spin) Atlas: starting", "atlasLsp.showLog", "Show the server's log"];
  }
  const active = activeAtlas(server);
  const atlases = active ? [active] : server.atlases;
  if (!atlases.length) return undefined;
  if (!atlases.some((atlas) => atlas.blocked)) {
    return ["$(check) Atlas: passing", "atlasLsp.openBoard", "Open the score board"];
  }
  const kind = atlases.some((atlas) => atlas.errors) ? "errors" : "warnings";
  const total = atlases.reduce((sum, atlas) => sum + atlas[kind], 0);
  const text = `$(error) Atlas: ${total} ${total === 1 ? kind.slice(0, -1) : kind}`;
  return [text, "workbench.actions.view.problems", "Show the problems"];
}

export function statusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("atlasLsp", vscode.StatusBarAlignment.Left);
  item.name = "Strategy Atlas";
  const update = () => {
    const described = describe(server);
    if (!described) return item.hide();
    [item.text, item.command, item.tooltip] = described;
    item.show();
  };
  const onEditor = vscode.window.onDidChangeActiveTextEditor(update);
  return vscode.Disposable.from(item, server.changes.event(update), onEditor);
}
