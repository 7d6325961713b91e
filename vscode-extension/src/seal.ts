// The Seal command.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { chooseAtlas } from "./choose";
import { linesOf, reasonIn, runCommand, saveFirst } from "./cli";
import { confirm, tell } from "./messages";
import { pathOf, type Server } from "./server";

const RESEAL =
  "A new seal replaces it and keeps its digest, and every report will say that the atlas was " +
  "sealed more than once.";

export async function seal(server: Server, program: string): Promise<void> {
  const atlas = await chooseAtlas(server);
  const folder = atlas && pathOf(atlas);
  if (!folder || !(await saveFirst("Seal", folder))) return;
  const words = ["seal", folder];
  if (existsSync(join(folder, "atlas_seal.json"))) {
    const question = `"${basename(folder)}" has a seal already. Seal it again?`;
    if (!(await confirm(question, RESEAL, "Seal Again"))) return;
    words.push("--reseal");
  }
  const { status, stdout, stderr } = await runCommand(server.log, "Sealing", program, ...words);
  if (status) {
    return tell("error", `Sealing failed: ${reasonIn(stderr)}`, {
      "Show Problems": () => vscode.commands.executeCommand("workbench.actions.view.problems"),
    });
  }
  const digest = stdout.trim();
  tell("info", [...linesOf(stderr), digest].join(" "), {
    "Copy Digest": () => vscode.env.clipboard.writeText(digest),
  });
}
