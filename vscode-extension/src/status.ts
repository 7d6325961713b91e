// The status item.

import * as vscode from "vscode";
import { activeAtlas } from "./choose";
import { count } from "./messages";
import type { Server } from "./server";

function describe(server: Server): [text: string, command: string, tooltip: string] | undefined {
  if (server.state === "missing") {
    return ["$(cloud-download) Atlas: no server", "atlasLsp.install", "Install the server"];
  }
  if (server.state === "installing") {
    return ["$(sync~spin) Atlas: installing", "atlasLsp.showLog", "Show the server's log"];
  }
  if (server.state === "stopped") {
    return ["$(debug-disconnect) Atlas: server stopped", "atlasLsp.restart", "Start the server"];
  }
  if (server.state === "starting") {
    return ["$(sync~spin) Atlas: starting", "atlasLsp.showLog", "Show the server's log"];
  }
  const active = activeAtlas(server.atlases);
  const atlases = active ? [active] : server.atlases;
  if (!atlases.length) return undefined;
  if (!atlases.some((atlas) => atlas.blocked)) {
    return ["$(check) Atlas: passing", "atlasLsp.openBoard", "Open the score board"];
  }
  const kind = atlases.some((atlas) => atlas.errors) ? "errors" : "warnings";
  const total = atlases.reduce((sum, atlas) => sum + atlas[kind], 0);
  const text = `$(error) Atlas: ${count(total, kind.slice(0, -1))}`;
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
