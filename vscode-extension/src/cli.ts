// Runs the commands of `atlas-lsp` that work on disk.

import { existsSync, realpathSync } from "node:fs";
import { basename, join, sep } from "node:path";
import * as vscode from "vscode";
import { run } from "./install";
import { confirm, count, series } from "./messages";
import type { Server } from "./server";

/** Runs a command under a progress notice, and gives its output. Throws if it could not work. */
export async function runCommand(
  log: vscode.LogOutputChannel,
  title: string,
  program: string,
  ...words: string[]
): Promise<string> {
  const options = { location: vscode.ProgressLocation.Notification, title };
  const ended = await vscode.window.withProgress(options, () =>
    run(program, ...words).catch((error) => error),
  );
  const { code: status = 0, stdout = "", stderr = "" } = ended;
  log.info(`atlas-lsp ${words.join(" ")}\n${stderr}`);
  // With 1, the command did its work and found something wrong. Python also ends with 1 if it
  // cannot start the program, and then there is no output.
  if (status === 0 || (status === 1 && stdout)) return stdout;
  const reason =
    stderr.match(/^atlas-lsp.*?: error: (.*)/m)?.[1] ??
    (stderr.trim().split("\n").at(-1) || ended.message);
  throw new Error(`${title} failed: ${reason}`);
}

/** Runs a command as `runCommand` does, and gives the result of its operation. */
export async function resultOf<T>(...command: Parameters<typeof runCommand>): Promise<T> {
  const [log, title, program, ...words] = command;
  return JSON.parse(await runCommand(log, title, program, ...words, "--format", "json"));
}

export async function save(documents: vscode.TextDocument[]): Promise<void> {
  for (const document of documents) {
    if (document.isDirty && !(await document.save()))
      throw new Error(`${basename(document.fileName)} could not be saved.`);
  }
}

const real = (path: string) => (existsSync(path) ? realpathSync.native(path) : path);
const isWithin = (path: string, folder: string) => join(path, sep).startsWith(join(folder, sep));

/** Offers to save the files that a command will read. False if one stays unsaved. */
export async function saveFirst(
  server: Server,
  verb: string,
  atlas: string,
  sources: string[] = [],
): Promise<boolean> {
  const edited = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file",
  );
  const uris = edited.map(({ uri }) => uri);
  const isRead = await server.reads(atlas, uris);
  const isSource = (path: string) => sources.some((source) => isWithin(real(path), real(source)));
  const unsaved = edited.filter(({ fileName }, index) => isRead[index] || isSource(fileName));
  if (!unsaved.length) return true;
  const names = series(unsaved.map((document) => basename(document.fileName)));
  const detail = `${verb} works on the files as they are on disk.`;
  if (!(await confirm(`Save your changes to ${names}?`, detail, `Save and ${verb}`))) return false;
  await save(unsaved);
  return true;
}

/** The button of a notice that saves those of some files that are unsaved, if any is. */
export function offerToSave(uris: string[]): Record<string, () => unknown> {
  const paths = new Set(uris.map((uri) => vscode.Uri.parse(uri).fsPath));
  const unsaved = () =>
    vscode.workspace.textDocuments.filter(
      ({ isDirty, uri }) => isDirty && uri.scheme === "file" && paths.has(uri.fsPath),
    );
  const total = unsaved().length;
  const label = total === 1 ? "Save" : `Save ${count(total, "File")}`;
  return total ? { [label]: () => save(unsaved()) } : {};
}
