// The extension's own environment, and the install of the bundled wheel into it.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { inEnvironment, type Machine, onPath } from "./locate";

export const machine: Machine = {
  windows: process.platform === "win32",
  home: homedir(),
  searchPath: process.env.PATH ?? "",
  isProgram(path) {
    try {
      fs.accessSync(path, fs.constants.X_OK);
      return !fs.lstatSync(path).isDirectory();
    } catch {
      return false;
    }
  },
};

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const NO_PYTHON =
  "atlas-lsp needs Python 3.11 or later, and none is on PATH. Install it from python.org or with " +
  "your package manager, then restart VS Code.";
const NO_SOLVER =
  "atlas-lsp was installed without the solver z3, which could not be had for this machine. " +
  "A ledger is still searched by evaluation.";
const NO_NUMPY = "numpy could not be installed, so Suggest Changes will not work.";
// Each is optional, and where it has no wheel it would have to be compiled.
const EXTRAS = [
  { extra: "lemmas", needs: "z3-solver", without: NO_SOLVER },
  { extra: "suggest", needs: "numpy", without: NO_NUMPY },
];

/** Never in the workspace, where Python could pick up its files. */
export const run = (program: string, ...words: string[]) =>
  promisify(execFile)(program, words, {
    cwd: machine.home,
    env: { ...process.env, PYTHONIOENCODING: "utf-8" },
    maxBuffer: 1 << 28, // The result of an import lists every id.
  });

function wheel(context: vscode.ExtensionContext): string {
  const folder = context.asAbsolutePath("dist");
  return join(folder, fs.readdirSync(folder).find((name) => name.endsWith(".whl")) ?? "");
}

/** Named for its wheel, so that a new extension never runs an old server. */
export function privateEnvironment(context: vscode.ExtensionContext): string {
  const digest = createHash("sha256")
    .update(fs.readFileSync(wheel(context)))
    .digest("hex");
  return join(context.globalStorageUri.fsPath, "server", digest.slice(0, 12));
}

/** Holds a copy of the program alone, so that no terminal gains our `python` or `pip`. */
const terminalFolder = (environment: string) => join(environment, "terminal");

/** Lets terminals run the server that is in use, if it is ours and so on no PATH. */
export function shareWithTerminals(context: vscode.ExtensionContext, program?: string): void {
  const variables = context.environmentVariableCollection;
  const environment = privateEnvironment(context);
  if (program !== inEnvironment(machine, environment, "atlas-lsp")) {
    variables.delete("PATH");
    return;
  }
  variables.description = "Adds atlas-lsp to PATH";
  // Once more after the shell's own files, since a login shell may set PATH afresh.
  const moments = { applyAtProcessCreation: true, applyAtShellIntegration: true };
  variables.append("PATH", delimiter + terminalFolder(environment), moments);
}

async function findPython(): Promise<string> {
  for (const python of PYTHONS.flatMap((name) => onPath(machine, name))) {
    try {
      await run(python, "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))");
      return python;
    } catch {
      // Too old, or only a placeholder.
    }
  }
  throw new Error(NO_PYTHON);
}

export async function install(context: vscode.ExtensionContext, log: vscode.LogOutputChannel) {
  const environment = privateEnvironment(context);
  const options = { location: vscode.ProgressLocation.Notification, title: "Installing atlas-lsp" };
  await vscode.window.withProgress(options, async (progress) => {
    const step = async (message: string, cure: string, program: string, ...words: string[]) => {
      progress.report({ message });
      try {
        log.info((await run(program, "-I", "-m", ...words)).stdout);
      } catch (error) {
        log.error(String(error));
        fs.rmSync(environment, { recursive: true, force: true });
        throw new Error(`Installing atlas-lsp failed while ${message}. ${cure}`);
      }
    };
    const python = await findPython();
    fs.rmSync(dirname(environment), { recursive: true, force: true });
    await step(
      "creating an environment",
      "On Debian or Ubuntu, install python3-venv.",
      python,
      "venv",
      environment,
    );
    const own = inEnvironment(machine, environment, "python");
    await step(
      "fetching what it depends on",
      "Check that pip can reach its package index.",
      own,
      "pip",
      "install",
      wheel(context),
    );
    for (const { extra, needs, without } of EXTRAS) {
      progress.report({ message: `fetching ${needs}` });
      try {
        const words = ["--only-binary", needs, `${wheel(context)}[${extra}]`];
        log.info((await run(own, "-I", "-m", "pip", "install", ...words)).stdout);
      } catch (error) {
        log.warn(`${without}\n${error}`);
      }
    }
    const program = inEnvironment(machine, environment, "atlas-lsp");
    fs.cpSync(program, join(terminalFolder(environment), basename(program)));
  });
}
