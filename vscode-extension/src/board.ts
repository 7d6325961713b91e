// Hosts the score board. The page and its data both come from the server.

import { sep } from "node:path";
import * as vscode from "vscode";
import { type Location, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { tell } from "./messages";
import { type Atlas, pathOf, type Server } from "./server";
import { suggestChanges } from "./suggest";

// Drawing a large board after every keystroke would keep the server from the next one.
const PAUSE_MS = 300;

/** What the page sends: that it has loaded, or a click on its button, a case or a card. */
type Message =
  { kind: "ready" } | { kind: "suggest" } | { kind: "case" | "strategy"; id: string; nth: number };

/** The board's data. Only the page knows its other fields. */
interface Board {
  outdated: string;
}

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

/** A board is named for its folder, with as much of the path as tells it from the other atlases. */
function titleOf(folder: string, atlases: Atlas[]): string {
  const parts = folder.split(sep);
  const others = atlases.map(pathOf).filter((other) => other !== folder);
  const tail = (length: number) => parts.slice(-length).join(sep);
  let length = 1;
  while (length < parts.length && others.some((other) => other.endsWith(sep + tail(length))))
    length++;
  return `Score Board: ${tail(length)}`;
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
    titleOf(folder, server.atlases),
    vscode.ViewColumn.Beside,
    options,
  );
  panels.set(folder, panel);

  const current = () => server.atlases.find((atlas) => pathOf(atlas) === folder);
  const logged = (error: unknown) => server.log.warn(String(error));
  let hasPage = false;
  let turn = 0; // An answer counts only if nothing has happened since it was asked for.
  let timer: NodeJS.Timeout | undefined;
  // Shown while a file is half typed. It is kept here, since a hidden page forgets its data.
  let lastWhole: Board | undefined;

  function withdraw(reason: string): void {
    hasPage = false;
    lastWhole = undefined;
    panel.webview.html = notice(reason);
  }
  function send(board: Board): Thenable<boolean> {
    if (board.outdated) return panel.webview.postMessage({ ...board, earlier: lastWhole });
    lastWhole = board;
    return panel.webview.postMessage(board);
  }
  async function redraw(): Promise<void> {
    const [mine, atlas] = [++turn, current()];
    if (!atlas?.file) return withdraw(whyUnchecked(server, atlas));
    if (hasPage && !panel.visible) return;
    try {
      const form = hasPage ? "data" : "page";
      const drawn = await server.command<Board | string>("board", atlas.file, form);
      if (mine !== turn) return;
      if (typeof drawn === "string") panel.webview.html = drawn;
      else await send(drawn);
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
  async function obey(message: Message): Promise<void> {
    if (message.kind === "ready") return redraw(); // A hidden page is loaded afresh when shown.
    if (message.kind === "suggest") {
      const atlas = current();
      return atlas && suggestChanges(server, atlas).catch((error) => server.report(error));
    }
    const { kind, id, nth } = message;
    const file = current()?.file;
    const location = await server.command<Location | null>("locate", file, kind, id, nth);
    if (location) return reveal(location, panel);
    tell("info", `The ${kind === "case" ? "case" : "card"} "${id}" is no longer in the atlas.`);
  }

  const following = server.changes.event(() => {
    const atlas = current();
    if (atlas) panel.title = titleOf(folder, server.atlases);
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
