// The Suggest Changes command.

import * as vscode from "vscode";
import type { WorkspaceEdit } from "vscode-languageclient/node";
import { offerToSave } from "./cli";
import { count, tell } from "./messages";
import type { Atlas, Server } from "./server";

interface Edit {
  kind: string;
  strategy_id: string;
  tag: string | null;
  rule: { description: string } | null;
  before: string | null;
  wins: number;
  losses: number;
  tries_saved: number;
  example: string | null;
}

interface Proposal {
  proposal: number;
  headline: string;
  today: { gap_closed: number };
  out_of_fold: { gap_closed: number };
  edits: Edit[];
  notes: string[];
}

interface Plan {
  edit: WorkspaceEdit;
  /** The open files that it was worked out from. */
  buffers: string[];
}

/** A list draws `$(name)` as an icon. */
const literal = (text: string) => text.replaceAll("$(", "\\$(");

function itemOf(edit: Edit, place: number) {
  const { kind, strategy_id, tag, rule, before, wins, losses, tries_saved, example } = edit;
  const verb = kind.replace("add_", "").replaceAll("_", " ");
  const what = before ? `move before ${before}` : `${verb} ${tag}`;
  const saves = wins <= losses && tries_saved > 0 ? `Tries saved: ${tries_saved}` : "";
  const detail = [rule?.description.replaceAll("`", ""), saves, example && `As in ${example}`];
  return {
    // The figures come first, since a long name is cut off.
    label: literal(`+${wins} −${losses}  ${strategy_id}: ${what}`),
    detail: literal(detail.filter(Boolean).join(" · ")),
    picked: true,
    place,
  };
}

/** The server's answer to a command, or nothing if the user cancels it. */
function patiently<T>(server: Server, title: string, name: string, ...args: unknown[]) {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, (_, token) =>
    server.cancellable<T>(token, name, ...args).then(
      (answer) => (token.isCancellationRequested ? undefined : answer),
      (error) => (token.isCancellationRequested ? undefined : Promise.reject(error)),
    ),
  );
}

export async function suggestChanges(server: Server, { file }: Atlas): Promise<void> {
  if (!file) throw new Error("The atlas cannot be checked, so nothing can be suggested.");
  const found = await patiently<Proposal>(server, "Seeking changes", "suggestChanges", file);
  if (!found) return;
  const { proposal, headline, today, out_of_fold, edits, notes } = found;
  if (!edits.length) return tell("info", [headline, ...notes].join(" "));
  if (notes.length) tell("warning", notes.join(" "));

  const [then, now] = [out_of_fold, today].map((one) => `${Math.round(100 * one.gap_closed)}%`);
  const items = await vscode.window.showQuickPick(edits.map(itemOf), {
    title: `Out of fold, these close ${then} of the gap, and today's atlas ${now}`,
    placeHolder: "First tries won and lost, each after the edits above it",
    canPickMany: true,
    matchOnDetail: true,
    ignoreFocusOut: true,
  });
  if (!items?.length) return;
  const chosen = [file, proposal, items.map((item) => item.place)];
  const plan = await patiently<Plan>(server, "Making the changes", "planSuggestions", ...chosen);
  if (!plan) return;
  if (!(await server.apply(plan.edit)))
    throw new Error("A file changed meanwhile, or cannot be edited, so nothing was changed.");
  const edited = (plan.edit.documentChanges ?? []).flatMap((change) =>
    "textDocument" in change ? [change.textDocument.uri] : [],
  );
  const done = `Made ${count(items.length, "change")}, with their tags and declarations.`;
  tell("info", `${done} One Undo takes all of it back.`, offerToSave([...edited, ...plan.buffers]));
}
