import { basename } from "node:path";
import * as vscode from "vscode";
import { onFirstAtlas } from "./appearing";
import { openBoard } from "./board";
import { chooseAtlas } from "./choose";
import { importLean, newAtlas } from "./create";
import { refreshStale } from "./refresh";
import { seal } from "./seal";
import { type Atlas, Server } from "./server";
import { statusItem } from "./status";
import { suggestChanges } from "./suggest";

let running: Server | undefined;

const withAtlas = (action: (server: Server, atlas: Atlas) => unknown) => async (server: Server) => {
  const atlas = await chooseAtlas(server);
  if (atlas) await action(server, atlas);
};

/** The files that call for a server, which cannot name them before it runs: package.json does. */
function startingFiles(context: vscode.ExtensionContext): string[] {
  const events: string[] = context.extension.packageJSON.activationEvents;
  return events.filter((event) => event.startsWith("workspaceContains:")).map((e) => basename(e));
}

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  running = server;
  const withServer = (action: (server: Server, program: string) => Promise<void>) => async () => {
    const program = await server.ready();
    if (program) await action(server, program);
  };
  const commands: Record<string, () => Promise<unknown>> = {
    install: () => server.install(),
    restart: () => server.restart(),
    showLog: async () => server.log.show(),
    newAtlas: withServer(newAtlas),
    importLean: withServer(importLean),
    refreshStale: withServer(refreshStale),
    seal: withServer(seal),
    openBoard: withServer(withAtlas(openBoard)),
    suggestChanges: withServer(withAtlas(suggestChanges)),
  };
  const restart = () => server.restart().catch((error) => server.report(error));
  const again = () => server.state !== "idle" && restart();
  context.subscriptions.push(
    server.log,
    statusItem(server),
    ...Object.entries(commands).map(([name, action]) =>
      vscode.commands.registerCommand(`atlasLsp.${name}`, () =>
        action().catch((error) => server.report(error)),
      ),
    ),
    // The extension wakes in every window, but only an atlas or a command starts the server.
    onFirstAtlas(startingFiles(context), () => server.state === "idle" && restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(again),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("atlasLsp.path") && again(),
    ),
  );
}

export const deactivate = () => running?.stop();
