// Runs the commands of `atlas-lsp` that work on disk.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import * as vscode from "vscode";
import { run } from "./install";
import { confirm, series } from "./messages";
import { ATLAS_FILES } from "./server";

const SETTINGS_FILES = ["atlas-lsp.toml", "pyproject.toml"];

export interface Outcome {
  /** 1 if the command did its work and found something wrong. */
  status: 0 | 1;
  stdout: string;
  stderr: string;
}

export const linesOf = (text: string) => text.split(/\r?\n/).filter(Boolean);

/** The reason that a command gave for failing, without the prefix that suits a terminal. */
export const reasonIn = (stderr: string) => stderr.match(/^atlas-lsp.*?: error: (.*)/m)?.[1];

/** Runs a command under a progress notice, and logs it. Throws if it could not do its work. */
export async function runCommand(
  log: vscode.LogOutputChannel,
  title: string,
  program: string,
  ...words: string[]
): Promise<Outcome> {
  const options = { location: vscode.ProgressLocation.Notification, title };
  const ended = await vscode.window.withProgress(options, () =>
    run(program, ...words).catch((error) => error),
  );
  const { code: status = 0, stdout = "", stderr = "" } = ended;
  log.info(`atlas-lsp ${words.join(" ")}\n${stderr}${stdout}`);
  // Python also ends with 1 if it cannot start the program, and then neither is there.
  if (status === 0 || (status === 1 && (stdout || reasonIn(stderr))))
    return { status, stdout, stderr };
  const reason = reasonIn(stderr) ?? linesOf(stderr).at(-1) ?? ended.message;
  throw new Error(`${title} failed: ${reason}`);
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
export async function saveFirst(verb: string, atlas: string, sources: string[] = []) {
  const own = ATLAS_FILES.map((name) => join(atlas, `${name}.json`));
  const read = [...own, ...sources].map(real);
  const isRead = (path: string) =>
    read.some((place) => isWithin(real(path), place)) ||
    (SETTINGS_FILES.includes(basename(path)) && isWithin(real(atlas), real(dirname(path))));
  const unsaved = vscode.workspace.textDocuments.filter(
    (document) => document.isDirty && document.uri.scheme === "file" && isRead(document.fileName),
  );
  if (!unsaved.length) return true;
  const names = series(unsaved.map((document) => basename(document.fileName)));
  const detail = `${verb} works on the files as they are on disk.`;
  if (!(await confirm(`Save your changes to ${names}?`, detail, `Save and ${verb}`))) return false;
  await save(unsaved);
  return true;
}
