// All that the extension tells or asks the user goes through here, so that their text stays text.

import * as vscode from "vscode";

/** VS Code makes `[words](command:…)` a link that runs the command. A zero-width space stops it. */
export const plain = (text: string) => text.replaceAll("](", "]\u200b(");

export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const series = (items: string[]) => new Intl.ListFormat("en").format(items);

export type Severity = "info" | "warning" | "error";

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Shows a notice with buttons. Nothing may wait for one: once it hides, no answer need come. */
export function tell(
  severity: Severity,
  text: string,
  buttons: Record<string, () => unknown> = {},
): void {
  Promise.resolve(SHOW[severity](plain(text), ...Object.keys(buttons)))
    .then((chosen) => chosen && buttons[chosen]())
    .catch((error) => tell("error", messageOf(error)));
}

/** Asks in a dialog, which stays until it is answered. */
export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  const options = { modal: true, detail: plain(detail) };
  return (await vscode.window.showWarningMessage(plain(question), options, yes)) === yes;
}

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);
