// The commands that start an atlas or add to one: New Atlas, and Import Lean Statements.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { activeAtlas, askForFolder, atlasItem, baseFolder, chooseAmong } from "./choose";
import { resultOf, runCommand, saveFirst } from "./cli";
import { confirm, count, series, tell } from "./messages";
import { type Atlas, pathOf, type Server } from "./server";

const IMPORT = "Import Lean Statements";
const PROBLEMS = "problem_features.json";
const MOST_NOTES = 3;
const MOST_NAMES = 10;

/** The part of `import --format json` that is shown. */
interface ImportResult {
  added: string[];
  updated: string[];
  unchanged: string[];
  merged: string[];
  skipped: { place: string; cause: string; name: string | null }[];
  not_read: string[];
  notes: string[];
  /** An older server gives neither. */
  gone?: string[];
  pruned?: string[];
}

/** Unlike `showTextDocument`, this does not keep a file open for minutes after its tab is closed. */
const open = (uri: vscode.Uri) =>
  vscode.commands.executeCommand("vscode.open", uri, { preview: false });

/** An atlas outside the workspace is checked only while one of its files is open. */
const show = (folder: string, file: string) => open(vscode.Uri.file(join(folder, file)));

export async function newAtlas(server: Server, program: string): Promise<void> {
  const folder = await askForFolder("New Atlas");
  if (!folder) return;
  await runCommand(server.log, "Creating the atlas", program, "init", folder);
  await show(folder, "hypothesis_cases.json");
}

interface SourceItem extends vscode.QuickPickItem {
  sources?: vscode.Uri[];
  dialog?: vscode.OpenDialogOptions;
}

/**
 * An empty list stands for the sources that an atlas has recorded. Windows and Linux have no dialog
 * that takes both files and folders, so that is asked first.
 */
async function chooseSources(linked: Atlas[]): Promise<vscode.Uri[] | undefined> {
  const filters = { "Lean, JSON Lines or JSON": ["lean", "jsonl", "json"] };
  const items: SourceItem[] = [
    { label: "A folder of Lean files…", dialog: { canSelectFolders: true, canSelectFiles: false } },
    { label: "Lean or JSON Lines files…", dialog: { filters } },
  ];
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active?.scheme === "file" && /\.(lean|jsonl)$/.test(active.path))
    items.unshift({ label: "This file", description: basename(active.fsPath), sources: [active] });
  if (linked.length) {
    const description = "all that was imported before, as it is now";
    items.unshift({ label: "The atlas's sources", description, sources: [] });
  }
  const options = { title: IMPORT, placeHolder: "Where are the statements?" };
  const item = await vscode.window.showQuickPick(items, options);
  if (!item?.dialog) return item?.sources;
  return vscode.window.showOpenDialog({
    ...item.dialog,
    title: IMPORT,
    openLabel: "Import",
    canSelectMany: true,
    defaultUri: vscode.Uri.file(baseFolder()),
  });
}

async function chooseTarget(atlases: Atlas[]): Promise<string | undefined> {
  if (!atlases.length) return askForFolder(IMPORT);
  const active = activeAtlas(atlases);
  const items = [
    ...atlases.sort((a, b) => Number(b === active) - Number(a === active)).map(atlasItem),
    { label: "A new atlas…", description: "with the starter's cards and rules", atlas: undefined },
  ];
  const options = { title: IMPORT, placeHolder: "Into which atlas?" };
  const item = await vscode.window.showQuickPick(items, options);
  return item && (item.atlas ? pathOf(item.atlas) : askForFolder(IMPORT));
}

function counts(result: ImportResult): string {
  const tally = (list: "updated" | "unchanged" | "merged" | "skipped") =>
    `${result[list].length.toLocaleString("en")} ${list}`;
  const parts = [
    `${count(result.added.length, "problem")} added`,
    tally("updated"),
    tally("unchanged"),
    ...(result.merged.length ? [tally("merged")] : []),
    ...(result.pruned?.length ? [`${result.pruned.length.toLocaleString("en")} deleted`] : []),
    ...(result.gone?.length ? [`${result.gone.length.toLocaleString("en")} gone`] : []),
    tally("skipped"),
    ...(result.not_read.length ? [`${count(result.not_read.length, "file")} not read`] : []),
  ];
  return `${parts.join(", ")}.`;
}

/** Logs all that an import has to say, and shows as much of it as a notice can hold. */
function tellOf(result: ImportResult, log: vscode.LogOutputChannel, buttons = {}): void {
  const { notes } = result;
  const skipped = result.skipped.map(
    ({ place, name, cause }) => `${place}: skipped: ${name ? `"${name}": ` : ""}${cause}`,
  );
  log.info([...skipped, ...notes, counts(result)].join("\n"));
  // The notes on single theorems come first, and those on the whole import last.
  const shown = [...notes.slice(-MOST_NOTES), ...skipped.slice(0, 1)];
  const more = notes.length + skipped.length - shown.length;
  const rest = more ? [`(The log has ${count(more, "more line")}.)`] : [];
  const severity = skipped.length || result.gone?.length ? "warning" : "info";
  tell(severity, [counts(result), ...shown, ...rest].join(" "), {
    ...buttons,
    "Show Log": () => log.show(),
  });
}

/** Imports with `--prune`. It asks first, since more may have gone while a notice was left open. */
async function prune(server: Server, program: string, folder: string, sources: string[]) {
  if (!(await saveFirst(server, "Import", folder, sources))) return;
  const words = ["import", ...sources, "--into", folder, "--prune"];
  const run = (...more: string[]) =>
    resultOf<ImportResult>(server.log, "Importing", program, ...words, ...more);
  const { pruned = [], notes } = await run("--dry-run");
  if (!pruned.length) return tell("info", ["There is nothing to delete.", ...notes].join(" "));
  const names = pruned.slice(0, MOST_NAMES).map((id) => `"${id}"`);
  if (pruned.length > MOST_NAMES) names.push(count(pruned.length - MOST_NAMES, "other"));
  const question = `Delete ${count(pruned.length, "problem")} from "${basename(folder)}"?`;
  const detail = `The source no longer has ${series(names)}. A problem's cases go with it.`;
  if (await confirm(question, detail, "Delete")) tellOf(await run(), server.log);
}

export async function importLean(server: Server, program: string): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const atlases = await server.everyAtlas();
  const linked = atlases.filter((atlas) => atlas.has_imports);
  const sources = (await chooseSources(linked))?.map((uri) => uri.fsPath);
  if (!sources) return;
  const folder = sources.length
    ? await chooseTarget(atlases)
    : await chooseAmong(linked).then((atlas) => atlas && pathOf(atlas));
  if (!folder || !(await saveFirst(server, "Import", folder, sources))) return;
  const words = ["import", ...sources, "--into", folder];
  const result = await resultOf<ImportResult>(server.log, "Importing", program, ...words);
  const isNew = !atlases.some((atlas) => pathOf(atlas) === folder);
  const isInLean = active?.path.endsWith(".lean");
  // There is no atlas yet if every theorem was skipped.
  if ((isNew || !isInLean) && existsSync(join(folder, PROBLEMS))) {
    await show(folder, PROBLEMS);
    if (active && isInLean) await open(active); // Its lenses show what the import did.
  }
  const pruning = { "Delete What Is Gone…": () => prune(server, program, folder, sources) };
  tellOf(result, server.log, result.gone?.length ? pruning : {});
}
