// The Seal command.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { chooseAtlas } from "./choose";
import { resultOf, saveFirst } from "./cli";
import { confirm, tell } from "./messages";
import { pathOf, type Server } from "./server";

const RESEAL =
  "A new seal replaces it and keeps its digest, and every report will say that the atlas was " +
  "sealed more than once.";

/** The part of `seal --format json` that is shown. */
interface SealResult {
  /** Null if findings barred the seal. */
  digest: string | null;
  message: string;
  cautions: string[];
}

export async function seal(server: Server, program: string): Promise<void> {
  const atlas = await chooseAtlas(server);
  const folder = atlas && pathOf(atlas);
  if (!folder || !(await saveFirst(server, "Seal", folder))) return;
  const words = ["seal", folder];
  if (existsSync(join(folder, "atlas_seal.json"))) {
    const question = `"${basename(folder)}" has a seal already. Seal it again?`;
    if (!(await confirm(question, RESEAL, "Seal Again"))) return;
    words.push("--reseal");
  }
  const result = await resultOf<SealResult>(server.log, "Sealing", program, ...words);
  const { digest, message, cautions } = result;
  server.log.info([message, ...cautions, digest ?? ""].join("\n"));
  if (digest === null) {
    return tell("error", `Sealing failed: ${message}`, {
      "Show Problems": () => vscode.commands.executeCommand("workbench.actions.view.problems"),
    });
  }
  const next = "Commit that file before the search, and publish its digest:";
  tell("info", [message, ...cautions, next, digest].join(" "), {
    "Copy Digest": () => vscode.env.clipboard.writeText(digest),
  });
}
