// The setting atlasLsp.path.

import * as vscode from "vscode";

const settings = () => vscode.workspace.getConfiguration("atlasLsp");

export const pathSetting = () => settings().get("path", "");

/** Shows the setting on the tab whose value is in force. In a remote window, User lacks it. */
export function openPathSetting(): Thenable<unknown> {
  const isOfWorkspace = settings().inspect("path")?.workspaceValue !== undefined;
  const tab = isOfWorkspace ? "Workspace" : vscode.env.remoteName ? "Remote" : "";
  const query = "atlasLsp.path";
  return vscode.commands.executeCommand(`workbench.action.open${tab}Settings`, { query });
}
