import { resolve } from "node:path";
import * as vscode from "vscode";
import { openBoard } from "./board";
import { machine, run } from "./install";
import { ATLAS_FILES, isAtlasFile, Server } from "./server";
import { chooseAtlas, statusItem } from "./status";

let running: Server | undefined;

async function newAtlas(server: Server): Promise<void> {
  const base = vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? machine.home;
  const prompt = `A folder for the new atlas, from ${base}`;
  const name = await vscode.window.showInputBox({ title: "New Atlas", prompt, value: "atlas" });
  const program = name && (await server.program());
  if (!name || !program) return;
  const folder = resolve(base, name);
  await run(program, "init", folder).catch((error) => {
    throw new Error(error.stderr || error.message);
  });
  await vscode.window.showTextDocument(vscode.Uri.file(resolve(folder, "hypothesis_cases.json")));
  if (server.state === "stopped") await server.restart();
}

async function refreshStale(server: Server): Promise<void> {
  const atlas = await chooseAtlas(server);
  // The server says if nothing was stale, or if something could not be checked.
  if (atlas) await server.command("refreshStale", atlas.file);
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context);
  running = server;
  const commands: Record<string, () => Promise<unknown>> = {
    restart: () => server.restart(),
    showLog: async () => server.log.show(),
    newAtlas: () => newAtlas(server),
    refreshStale: () => refreshStale(server),
    openBoard: async () => {
      const atlas = await chooseAtlas(server);
      if (atlas) openBoard(server, atlas);
    },
  };
  // Any JSON file wakes the extension, but only an atlas starts the server.
  let wanted = false;
  const begin = () => {
    if (!wanted) server.restart();
    wanted = true;
  };
  const again = () => server.state !== "idle" && server.restart();
  context.subscriptions.push(
    server.log,
    statusItem(server),
    ...Object.entries(commands).map(([name, action]) =>
      vscode.commands.registerCommand(`atlasLsp.${name}`, () =>
        action().catch((error) => server.report(error)),
      ),
    ),
    vscode.workspace.onDidOpenTextDocument((document) => isAtlasFile(document) && begin()),
    vscode.workspace.onDidGrantWorkspaceTrust(again),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("atlasLsp.path") && again(),
    ),
  );
  const isOpen = vscode.workspace.textDocuments.some(isAtlasFile);
  const anywhere = `**/{${ATLAS_FILES.join(",")}}.json`;
  if (isOpen || (await vscode.workspace.findFiles(anywhere, "**/node_modules/**", 1)).length)
    begin();
}

export const deactivate = () => running?.stop();
