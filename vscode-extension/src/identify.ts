// Tells the server from any other program, before the language client is let loose on it. The
// client would start a wrong program again and again, and log each failure with its stack.

import { execFile } from "node:child_process";
import { machine } from "./install";
import { type Found, FROM_SETTING, WrongProgram } from "./locate";

const PATIENCE_MS = 20_000;

/** Throws unless the program gives its version as atlas-lsp does. */
export async function requireServer({ program, origin }: Found): Promise<void> {
  const options = { cwd: machine.home, timeout: PATIENCE_MS, killSignal: "SIGKILL" as const };
  const output = await new Promise<string>((resolve) => {
    const child = execFile(program, ["--version"], options, (_, stdout) => resolve(stdout));
    child.stdin?.end(); // So that a program which waits for input ends.
  }).catch(() => ""); // The system cannot run it at all.
  if (/^atlas-lsp \d/m.test(output)) return;
  throw new WrongProgram(
    origin === FROM_SETTING
      ? `The setting atlasLsp.path names ${program}, which is not the atlas-lsp server, or ` +
          "cannot run. Set it to the atlas-lsp program, or clear it."
      : `${program}, from ${origin}, does not run. Install atlas-lsp there again, or name ` +
          "another in the setting atlasLsp.path.",
  );
}
