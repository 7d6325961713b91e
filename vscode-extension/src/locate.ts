// Where the server is. Nothing here touches VS Code, so it is tested for Windows on any machine.

import { posix, win32 } from "node:path";

export interface Machine {
  windows: boolean;
  home: string;
  searchPath: string;
  isProgram(path: string): boolean;
}

export interface Choices {
  setting: string;
  /** Empty in an untrusted workspace, which must not choose what runs. */
  workspaceFolders: string[];
  privateEnvironment: string;
}

export interface Found {
  program: string;
  origin: string;
}

export const FROM_SETTING = "the setting atlasLsp.path";

/** An error that the setting atlasLsp.path can mend. */
export class WrongProgram extends Error {}

const flavour = (machine: Machine) => (machine.windows ? win32 : posix);

export function inEnvironment(machine: Machine, environment: string, name: string): string {
  const parts = machine.windows ? ["Scripts", `${name}.exe`] : ["bin", name];
  return flavour(machine).join(environment, ...parts);
}

/** Relative entries are skipped, since they could lead into the workspace. */
export function onPath(machine: Machine, name: string): string[] {
  const path = flavour(machine);
  const file = machine.windows && !name.endsWith(".exe") ? `${name}.exe` : name;
  return machine.searchPath
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, file))
    .filter((program) => machine.isProgram(program));
}

/** A path as a user types it: white space around it is a slip, and `~` is their home. */
const expanded = (machine: Machine, typed: string) =>
  typed.trim().replace(/^~(?=[\\/]|$)/, () => machine.home);

export const typedPath = (machine: Machine, base: string, typed: string) =>
  flavour(machine).resolve(base, expanded(machine, typed));

function fromSetting(machine: Machine, { setting, workspaceFolders }: Choices): string {
  const path = flavour(machine);
  const written = expanded(machine, setting).replace(/^\$\{workspaceFolder\}/, ".");
  const places = path.isAbsolute(written)
    ? [written]
    : workspaceFolders.map((folder) => path.join(folder, written));
  const spellings = places.flatMap((place) => (machine.windows ? [place, `${place}.exe`] : place));
  const isBareName = path.basename(written) === written;
  const program =
    spellings.find((one) => machine.isProgram(one)) ?? (isBareName && onPath(machine, written)[0]);
  if (!program)
    throw new WrongProgram(`The setting atlasLsp.path is "${setting}", which is no program.`);
  return program;
}

export function locate(machine: Machine, choices: Choices): Found | undefined {
  if (choices.setting) {
    return { program: fromSetting(machine, choices), origin: FROM_SETTING };
  }
  const environments = choices.workspaceFolders.flatMap((folder) =>
    [".venv", "venv", "env"].map((name) => flavour(machine).join(folder, name)),
  );
  const inside = (environment: string) => inEnvironment(machine, environment, "atlas-lsp");
  const order: [string, string[]][] = [
    ["the workspace's virtual environment", environments.map(inside)],
    ["PATH", onPath(machine, "atlas-lsp")],
    ["the extension's own environment", [inside(choices.privateEnvironment)]],
  ];
  for (const [origin, programs] of order) {
    const program = programs.find((one) => machine.isProgram(one));
    if (program) return { program, origin };
  }
  return undefined;
}
