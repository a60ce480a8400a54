// Starts `neoncheck lsp`, and starts it again when its settings change. The server does the rest.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient, Location, Position } from "vscode-languageclient/node";

import { findProgram, resolvePath } from "./program";

const SHOW_ENTRIES = "neoncheck.showEntries";

const documentSelector = [
    ...["c", "cpp", "objective-c", "objective-cpp"].map((language) => ({ scheme: "file", language })),
    // VS Code has no language of its own for these.
    { scheme: "file", pattern: "**/*.{S,s,sx,hip,cl}" },
];

let client: LanguageClient | undefined;
let lastRestart = Promise.resolve();

function setting(name: string): string {
    const value: unknown = vscode.workspace.getConfiguration("neoncheck").get(name);
    return typeof value === "string" ? value.trim() : "";
}

async function reportMissing(name: string): Promise<void> {
    const where = name.includes("/") ? "at the path in neoncheck.path" : "on the PATH";
    const remedy = vscode.workspace.isTrusted
        ? "Install it, or set neoncheck.path."
        : "Install it, set neoncheck.path in your user settings, or trust this workspace.";
    const message = `neoncheck was not found ${where}, so nothing is checked. ${remedy}`;
    if (await vscode.window.showErrorMessage(message, "Open Settings")) {
        await vscode.commands.executeCommand("workbench.action.openSettings", "neoncheck.path");
    }
}

function serverArguments(folder: string | undefined): string[] {
    const build = setting("buildDirectory") && resolvePath(setting("buildDirectory"), folder);
    const baseline = setting("baseline");
    return [
        "lsp",
        ...(build ? [`--build-directory=${build}`] : []),
        ...(baseline ? [`--baseline=${baseline}`] : []),
    ];
}

async function start(outputChannel: vscode.OutputChannel): Promise<void> {
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    const trustedFolder = vscode.workspace.isTrusted ? folder : undefined;
    const name = setting("path") || "neoncheck";
    const command = findProgram(name, trustedFolder);
    if (!command) {
        void reportMissing(name);
        return;
    }
    const args = serverArguments(folder);
    outputChannel.appendLine(`Starting ${[command, ...args].join(" ")}`);
    client = new LanguageClient(
        "neoncheck",
        { command, args, options: { cwd: trustedFolder ?? homedir() } },
        { documentSelector, outputChannel, initializationOptions: { entriesCommand: SHOW_ENTRIES } },
    );
    await client.start();
}

async function stop(): Promise<void> {
    const stopping = client;
    client = undefined;
    if (stopping?.isRunning()) {
        await stopping.stop();
    }
}

async function showEntries(uri: string, position: Position, entries: Location[]): Promise<void> {
    const convert = client?.protocol2CodeConverter;
    if (convert) {
        await vscode.commands.executeCommand(
            "editor.action.showReferences",
            convert.asUri(uri),
            convert.asPosition(position),
            entries.map((entry) => convert.asLocation(entry)),
        );
    }
}

export function activate(context: vscode.ExtensionContext): void {
    const output = vscode.window.createOutputChannel("neoncheck");
    // The client shows its own failures to the user.
    const log = (error: unknown) => {
        output.appendLine(String(error));
    };
    const restart = () => {
        lastRestart = lastRestart.then(stop).catch(log).then(() => start(output)).catch(log);
    };
    context.subscriptions.push(
        output,
        vscode.commands.registerCommand("neoncheck.restart", restart),
        vscode.commands.registerCommand(SHOW_ENTRIES, showEntries),
        vscode.workspace.onDidGrantWorkspaceTrust(restart),
        vscode.workspace.onDidChangeConfiguration((change) => {
            if (change.affectsConfiguration("neoncheck")) {
                restart();
            }
        }),
    );
    restart();
}

export function deactivate(): Promise<void> {
    return lastRestart.then(stop);
}
