// Hosts the score board. The page and its data both come from the server.

import * as vscode from "vscode";
import { type Location, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { type Atlas, pathOf, type Server } from "./server";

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

/** Stands in for a board whose atlas has no verdict. `reason` is our own text, never a user's. */
const notice = (reason: string) =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'"></head>
<body><h2>Not checked</h2><p>${reason}</p></body></html>`;

function whyUnchecked(server: Server, atlas: Atlas | undefined): string {
  if (server.state !== "running") return "The server is not running.";
  if (!atlas) return "The atlas was moved, deleted or excluded, or is no longer open.";
  return "The atlas's settings are broken, or its check failed. See Problems and the server's log.";
}

export function openBoard(server: Server, chosen: Atlas): void {
  const folder = pathOf(chosen);
  const open = panels.get(folder);
  if (open) {
    open.reveal();
    return;
  }
  const options = { enableScripts: true, localResourceRoots: [] };
  const panel = vscode.window.createWebviewPanel(
    "atlasLsp.board",
    "Score Board",
    vscode.ViewColumn.Beside,
    options,
  );
  panels.set(folder, panel);

  const current = () => server.atlases.find((atlas) => pathOf(atlas) === folder);
  const logged = (error: unknown) => server.log.warn(String(error));
  let hasPage = false;
  let turn = 0; // An answer counts only if nothing has happened since it was asked for.
  let timer: NodeJS.Timeout | undefined;

  function withdraw(reason: string): void {
    hasPage = false;
    panel.webview.html = notice(reason);
  }
  async function redraw(): Promise<void> {
    const [mine, atlas] = [++turn, current()];
    if (!atlas?.file) return withdraw(whyUnchecked(server, atlas));
    if (hasPage && !panel.visible) return;
    try {
      const drawn = await server.command<string>("board", atlas.file, hasPage ? "data" : "page");
      if (mine !== turn) return;
      if (hasPage) await panel.webview.postMessage(drawn);
      else panel.webview.html = drawn;
      hasPage = true;
    } catch (error) {
      if (mine !== turn) return;
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) {
        return redrawSoon();
      }
      logged(error);
      withdraw("The board could not be drawn. See the server's log.");
    }
  }
  function redrawSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(redraw, PAUSE_MS);
  }
  async function obey({ kind, number }: { kind: string; number: number }): Promise<void> {
    if (kind === "ready") return redraw(); // A hidden page is loaded afresh when it is shown.
    const location = await server.command<Location | null>("locate", current()?.file, kind, number);
    if (location) await reveal(location, panel);
  }

  const following = server.changes.event(() => {
    const atlas = current();
    if (!atlas?.file) redraw();
    else if (atlas.changed || !hasPage) redrawSoon();
  });
  panel.webview.onDidReceiveMessage((message) => obey(message).catch(logged));
  panel.onDidDispose(() => {
    turn++;
    clearTimeout(timer);
    following.dispose();
    panels.delete(folder);
  });
  redraw();
}
