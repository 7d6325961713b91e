// Hosts the score board. The page and its data both come from the server.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Atlas, Server } from "./server";

// Drawing a large board after every keystroke would keep the server from the next one.
const PAUSE_MS = 300;

const panels = new Map<string, vscode.WebviewPanel>();

async function reveal(location: Location, panel: vscode.WebviewPanel): Promise<void> {
  const uri = vscode.Uri.parse(location.uri);
  const { start, end } = location.range;
  const showing = vscode.window.visibleTextEditors.find(
    (editor) => editor.document.uri.fsPath === uri.fsPath,
  );
  const beside =
    panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
  await vscode.window.showTextDocument(uri, {
    viewColumn: showing?.viewColumn ?? beside,
    selection: new vscode.Range(start.line, start.character, end.line, end.character),
    preserveFocus: true,
  });
}

export async function openBoard(server: Server, { folder, file }: Atlas): Promise<void> {
  if (panels.has(folder)) return panels.get(folder)?.reveal();
  const html = await server.command<string>("board", file, "page");
  const options = { enableScripts: true, localResourceRoots: [] };
  const panel = vscode.window.createWebviewPanel(
    "atlasLsp.board",
    "Score Board",
    vscode.ViewColumn.Beside,
    options,
  );
  panels.set(folder, panel);

  const logged = (error: unknown) => server.log.warn(String(error));
  const redraw = async () => {
    if (panel.visible) await panel.webview.postMessage(await server.command("board", file));
  };
  let timer: NodeJS.Timeout | undefined;
  const following = server.changes.event(() => {
    if (!server.atlases.some((atlas) => atlas.folder === folder && atlas.changed)) return;
    clearTimeout(timer);
    timer = setTimeout(() => redraw().catch(logged), PAUSE_MS);
  });
  const obey = async ({ kind, number }: { kind: string; number: number }) => {
    if (kind === "ready") return redraw(); // A hidden page is loaded afresh when it is shown.
    const location = await server.command<Location | null>("locate", file, kind, number);
    if (location) await reveal(location, panel);
  };
  panel.webview.onDidReceiveMessage((message) => obey(message).catch(logged));
  panel.onDidDispose(() => {
    clearTimeout(timer);
    following.dispose();
    panels.delete(folder);
  });
  panel.webview.html = html;
}
