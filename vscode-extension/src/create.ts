// The commands that start an atlas or add to one: New Atlas, and Import Lean Statements.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { activeAtlas, askForFolder, atlasItem, baseFolder } from "./choose";
import { resultOf, runCommand, saveFirst } from "./cli";
import { count, tell } from "./messages";
import { pathOf, type Server } from "./server";

const IMPORT = "Import Lean Statements";
const PROBLEMS = "problem_features.json";
const MOST_NOTES = 3;

/** The part of `import --format json` that is shown. */
interface ImportResult {
  added: string[];
  updated: string[];
  unchanged: string[];
  merged: string[];
  skipped: { place: string; cause: string; name: string | null }[];
  not_read: string[];
  notes: string[];
}

/** An atlas outside the workspace is checked only while one of its files is open. */
const show = (folder: string, file: string) =>
  vscode.window.showTextDocument(vscode.Uri.file(join(folder, file)), { preview: false });

export async function newAtlas(server: Server, program: string): Promise<void> {
  const folder = await askForFolder("New Atlas");
  if (!folder) return;
  await runCommand(server.log, "Creating the atlas", program, "init", folder);
  await show(folder, "hypothesis_cases.json");
}

/** Windows and Linux have no dialog that takes both files and folders, so that is asked first. */
async function chooseSources(): Promise<vscode.Uri[] | undefined> {
  const filters = { "Lean, JSON Lines or JSON": ["lean", "jsonl", "json"] };
  const items: (vscode.QuickPickItem & { dialog?: vscode.OpenDialogOptions })[] = [
    { label: "A folder of Lean files…", dialog: { canSelectFolders: true, canSelectFiles: false } },
    { label: "Lean or JSON Lines files…", dialog: { filters } },
  ];
  const open = vscode.window.activeTextEditor?.document.uri;
  if (open?.scheme === "file" && /\.(lean|jsonl)$/.test(open.path))
    items.unshift({ label: "This file", description: basename(open.fsPath) });
  const options = { title: IMPORT, placeHolder: "Where are the statements?" };
  const item = await vscode.window.showQuickPick(items, options);
  if (!item?.dialog) return item && open && [open];
  return vscode.window.showOpenDialog({
    ...item.dialog,
    title: IMPORT,
    openLabel: "Import",
    canSelectMany: true,
    defaultUri: vscode.Uri.file(baseFolder()),
  });
}

async function chooseTarget(server: Server): Promise<string | undefined> {
  const atlases = await server.everyAtlas();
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
    tally("skipped"),
    ...(result.not_read.length ? [`${count(result.not_read.length, "file")} not read`] : []),
  ];
  return `${parts.join(", ")}.`;
}

/** Logs all that an import has to say, and shows as much of it as a notice can hold. */
function tellOf(result: ImportResult, log: vscode.LogOutputChannel): void {
  const { notes } = result;
  const skipped = result.skipped.map(
    ({ place, name, cause }) => `${place}: skipped: ${name ? `"${name}": ` : ""}${cause}`,
  );
  log.info([...skipped, ...notes, counts(result)].join("\n"));
  // The notes on single theorems come first, and those on the whole import last.
  const shown = [...notes.slice(-MOST_NOTES), ...skipped.slice(0, 1)];
  const more = notes.length + skipped.length - shown.length;
  const rest = more ? [`(The log has ${count(more, "more line")}.)`] : [];
  tell(skipped.length ? "warning" : "info", [counts(result), ...shown, ...rest].join(" "), {
    "Show Log": () => log.show(),
  });
}

export async function importLean(server: Server, program: string): Promise<void> {
  const sources = (await chooseSources())?.map((uri) => uri.fsPath);
  const folder = sources && (await chooseTarget(server));
  if (!folder || !(await saveFirst(server, "Import", folder, sources))) return;
  const words = ["import", ...sources, "--into", folder];
  const result = await resultOf<ImportResult>(server.log, "Importing", program, ...words);
  // There is no atlas yet if every theorem was skipped.
  if (existsSync(join(folder, PROBLEMS))) await show(folder, PROBLEMS);
  tellOf(result, server.log);
}
