// Finds and starts the server, and passes on what it says of each atlas.

import * as vscode from "vscode";
import {
  ErrorCodes,
  LanguageClient,
  MessageType,
  ShowMessageNotification,
  State,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import { requireServer } from "./identify";
import { install, machine, privateEnvironment, shareWithTerminals } from "./install";
import { leanFiles } from "./lean";
import { type Found, locate, WrongProgram } from "./locate";
import { confirm, messageOf, type Severity, tell } from "./messages";
import { middleware } from "./middleware";
import { openPathSetting, pathSetting } from "./setting";

const NO_SERVER = "The atlas-lsp server is not installed.";
const NOT_RUNNING = "The atlas-lsp server is not running.";
const TOO_OLD =
  "The atlas-lsp server is older than this extension. Upgrade it, and run Atlas: Restart Server. " +
  "The log names the program.";
const INSTALL =
  "It can be installed into an environment of this extension's own. That needs Python 3.11 or " +
  "later, and pip fetches what it depends on.";
const SEVERITIES: Partial<Record<MessageType, Severity>> = {
  [MessageType.Error]: "error",
  [MessageType.Warning]: "warning",
};

export interface Atlas {
  folder: string;
  /** Any file of it, or null if it could not be checked, as when its settings are broken. */
  file: string | null;
  errors: number;
  warnings: number;
  blocked: boolean;
  changed: boolean;
  /** Those of its files and sources that are open. An older server does not say. */
  open?: string[];
  has_imports?: boolean;
}

/** One folder can have several spellings as a URI, but has one path. */
export const pathOf = (atlas: Atlas) => vscode.Uri.parse(atlas.folder).fsPath;

export class Server {
  state: "idle" | "missing" | "installing" | "starting" | "running" | "stopped" = "idle";
  atlases: Atlas[] = [];
  readonly changes = new vscode.EventEmitter<void>();
  readonly log = vscode.window.createOutputChannel("Strategy Atlas", { log: true });
  private client?: LanguageClient;
  private queue = Promise.resolve();
  private installing?: Promise<void>;
  private commandsBegun = 0;

  constructor(private readonly context: vscode.ExtensionContext) {}

  /**
   * Readies the server for a command, after asking to install it if there is none, and gives the
   * program. Gives nothing if the user declines, or gives another command while this one waits.
   */
  async ready(): Promise<string | undefined> {
    const mine = ++this.commandsBegun;
    if (!this.installing && !this.find() && !(await confirm(NO_SERVER, INSTALL, "Install"))) return;
    const found = await this.installIfMissing();
    if (!found) return;
    await this.inTurn(() => this.start(found));
    return mine === this.commandsBegun ? found.program : undefined;
  }

  /** Starts the server afresh. If there is none, a notice offers to install it. */
  async restart(): Promise<void> {
    if (this.installing) return; // It starts once it is there.
    await this.inTurn(() => this.stop());
    const found = this.find();
    if (found) return this.inTurn(() => this.start(found));
    this.enter("missing");
    tell("warning", `${NO_SERVER} Checking an atlas needs it.`, { Install: () => this.install() });
  }

  /** Installs the server and starts it. An old notice may ask for this when it is done already. */
  async install(): Promise<void> {
    const found = await this.installIfMissing();
    if (found) await this.inTurn(() => this.start(found));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(String(error)));
    this.enter("stopped");
  }

  command<T>(name: string, ...args: unknown[]): Promise<T> {
    return this.cancellable(undefined, name, ...args);
  }

  async cancellable<T>(
    token: vscode.CancellationToken | undefined,
    name: string,
    ...args: unknown[]
  ): Promise<T> {
    const params = { command: `atlas-lsp.${name}`, arguments: args };
    const provider = this.connected().initializeResult?.capabilities.executeCommandProvider;
    if (!provider?.commands.includes(params.command)) throw new Error(TOO_OLD);
    return this.request("workspace/executeCommand", params, token);
  }

  /** Unlike `atlases`, this waits for those that a server has not yet found or checked. */
  everyAtlas(): Promise<Atlas[]> {
    return this.request("atlas-lsp/atlases", {});
  }

  /** For each of `files`, whether a command on the atlas in `folder`, old or new, reads it. */
  reads(folder: string, files: vscode.Uri[]): Promise<boolean[]> {
    const params = { folder: String(vscode.Uri.file(folder)), files: files.map(String) };
    return this.request("atlas-lsp/reads", params);
  }

  /** Makes an edit that the server worked out. False if a file has been edited since. */
  async apply(edit: WorkspaceEdit): Promise<boolean> {
    const client = this.connected();
    const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
    return client.validateWorkspaceEdit(edit) && vscode.workspace.applyEdit(converted);
  }

  report(error: unknown): void {
    this.log.error(messageOf(error));
    const buttons: Record<string, () => unknown> =
      error instanceof WrongProgram
        ? { "Open Setting": openPathSetting }
        : { "Show Log": () => this.log.show() };
    tell("error", messageOf(error), buttons);
  }

  private async request<T>(
    method: string,
    params: object,
    token?: vscode.CancellationToken,
  ): Promise<T> {
    // An undefined token would be sent as a second parameter.
    const asked = this.connected().sendRequest<T>(method, params, ...(token ? [token] : []));
    return asked.catch((error) => {
      throw error.code === ErrorCodes.MethodNotFound ? new Error(TOO_OLD) : error;
    });
  }

  private connected(): LanguageClient {
    if (!this.client) throw new Error(NOT_RUNNING);
    return this.client;
  }

  private inTurn(action: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(action, action);
    return this.queue;
  }

  private find(): Found | undefined {
    const folders = (vscode.workspace.isTrusted && vscode.workspace.workspaceFolders) || [];
    const found = locate(machine, {
      setting: pathSetting(),
      workspaceFolders: folders.map((folder) => folder.uri.fsPath),
      privateEnvironment: privateEnvironment(this.context),
    });
    this.log.info(found ? `Using ${found.program}, from ${found.origin}.` : "No server was found.");
    shareWithTerminals(this.context, found?.program);
    return found;
  }

  /** The program, or nothing if it could not be installed. All who ask share one install. */
  private async installIfMissing(): Promise<Found | undefined> {
    if (!this.installing && !this.find()) {
      this.enter("installing");
      this.installing = install(this.context, this.log)
        .then(() => tell("info", "atlas-lsp is installed, for new terminals too."))
        .catch((error) => {
          this.enter("missing");
          this.report(error);
        })
        .finally(() => {
          this.installing = undefined;
        });
    }
    await this.installing;
    return this.find();
  }

  private async start(found: Found): Promise<void> {
    if (this.state === "running" || this.state === "starting") return;
    await this.stop(); // A client that has given up may be left.
    this.enter("starting");
    await requireServer(found).catch((error) => {
      this.enter("stopped");
      throw error;
    });
    const setting = pathSetting();
    const client = new LanguageClient(
      "atlasLsp",
      "Strategy Atlas",
      { command: found.program, args: ["--stdio"], options: { cwd: machine.home } },
      {
        // The server knows which files belong to an atlas, and leaves the others alone.
        documentSelector: [{ scheme: "file", pattern: "**/*.json" }],
        outputChannel: this.log,
        middleware: {
          ...middleware,
          workspace: {
            // A new path ends this client, and a message that it was sending would fail noisily.
            didChangeConfiguration: async (sections, next) => {
              if (pathSetting() === setting) await next(sections);
            },
          },
        },
        synchronize: { configurationSection: "atlasLsp" },
        initializationOptions: () => {
          const settings = vscode.workspace.getConfiguration("atlasLsp");
          return { status: true, inlayHints: settings.inlayHints, codeLens: settings.codeLens };
        },
      },
    );
    client.registerFeature(leanFiles(client));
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
    client.onNotification(ShowMessageNotification.type, ({ type, message }) =>
      tell(SEVERITIES[type] ?? "info", message),
    );
    await client.start();
  }

  private enter(state: Server["state"]): void {
    this.state = state;
    if (state !== "running") this.atlases = [];
    this.changes.fire();
  }
}
