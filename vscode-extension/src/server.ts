// Finds and starts the server, and passes on what it says of each atlas.

import { basename } from "node:path";
import * as vscode from "vscode";
import { LanguageClient, State } from "vscode-languageclient/node";
import { install, machine, privateEnvironment } from "./install";
import { locate } from "./locate";

export const ATLAS_FILES = [
  "strategy_atlas",
  "problem_features",
  "hypothesis_cases",
  "tag_rules",
  "lemma_claims",
  "atlas_seal",
];

export interface Atlas {
  folder: string;
  /** Any file of it, or null if it could not be checked, as when its settings are broken. */
  file: string | null;
  errors: number;
  warnings: number;
  blocked: boolean;
  changed: boolean;
}

/** One folder can have several spellings as a URI, but has one path. */
export const pathOf = (atlas: Atlas) => vscode.Uri.parse(atlas.folder).fsPath;

export const isAtlasFile = ({ uri }: vscode.TextDocument) =>
  uri.scheme === "file" && ATLAS_FILES.some((name) => basename(uri.path) === `${name}.json`);

export class Server {
  state: "idle" | "starting" | "running" | "stopped" = "idle";
  atlases: Atlas[] = [];
  readonly changes = new vscode.EventEmitter<void>();
  readonly log = vscode.window.createOutputChannel("Strategy Atlas", { log: true });
  private client?: LanguageClient;
  private queue = Promise.resolve();
  private offer?: Promise<boolean>;

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** The program, after offering to install it if there is none. */
  async program(): Promise<string | undefined> {
    const found = this.find();
    if (found) return found;
    this.offer ??= this.offerInstall().finally(() => {
      this.offer = undefined;
    });
    return (await this.offer) ? this.find() : undefined;
  }

  async restart(): Promise<void> {
    await this.inTurn(() => this.stop());
    try {
      const program = await this.program();
      if (program) await this.inTurn(() => this.start(program));
    } catch (error) {
      this.report(error);
    }
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(String(error)));
    this.enter("stopped");
  }

  async command<T>(name: string, ...args: unknown[]): Promise<T> {
    if (!this.client) throw new Error("The atlas-lsp server is not running.");
    const params = { command: `atlas-lsp.${name}`, arguments: args };
    return this.client.sendRequest<T>("workspace/executeCommand", params);
  }

  report(error: unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    this.log.error(message);
    vscode.window.showErrorMessage(message, "Show Log").then((chosen) => chosen && this.log.show());
  }

  private inTurn(action: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(action, action);
    return this.queue;
  }

  private find(): string | undefined {
    const folders = (vscode.workspace.isTrusted && vscode.workspace.workspaceFolders) || [];
    const found = locate(machine, {
      setting: vscode.workspace.getConfiguration("atlasLsp").get("path", ""),
      workspaceFolders: folders.map((folder) => folder.uri.fsPath),
      privateEnvironment: privateEnvironment(this.context),
    });
    this.log.info(found ? `Using ${found.program}, from ${found.origin}.` : "No server was found.");
    return found?.program;
  }

  private async offerInstall(): Promise<boolean> {
    const question = "Checking an atlas needs the atlas-lsp server. Install it for this extension?";
    if (!(await vscode.window.showWarningMessage(question, "Install"))) return false;
    await install(this.context, this.log);
    return true;
  }

  private async start(program: string): Promise<void> {
    if (this.client) return;
    const client = new LanguageClient(
      "atlasLsp",
      "Strategy Atlas",
      { command: program, args: ["--stdio"], options: { cwd: machine.home } },
      {
        // The server knows which files belong to an atlas, and leaves the others alone.
        documentSelector: [{ scheme: "file", pattern: "**/*.json" }],
        outputChannel: this.log,
        synchronize: { configurationSection: "atlasLsp" },
        initializationOptions: () => {
          const settings = vscode.workspace.getConfiguration("atlasLsp");
          return { status: true, inlayHints: settings.inlayHints, codeLens: settings.codeLens };
        },
      },
    );
    this.client = client;
    // The client itself restarts a server that crashes, unless it crashes over and over.
    client.onDidChangeState(({ newState }) => {
      if (this.client !== client) return;
      this.enter(
        newState === State.Running
          ? "running"
          : newState === State.Starting
            ? "starting"
            : "stopped",
      );
    });
    client.onNotification("atlas-lsp/status", ({ atlases }: { atlases: Atlas[] }) => {
      this.atlases = atlases;
      this.changes.fire();
    });
    await client.start();
  }

  private enter(state: Server["state"]): void {
    this.state = state;
    if (state !== "running") this.atlases = [];
    this.changes.fire();
  }
}
