// Finds the program to run, without letting an untrusted workspace supply it.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

/** Expands `~` and `${workspaceFolder}`. Undefined if the path needs a folder and there is none. */
export function resolvePath(setting: string, folder: string | undefined): string | undefined {
    const expanded = setting.replace(/^~(?=\/)/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
    return path.isAbsolute(expanded) ? expanded : folder && path.resolve(folder, expanded);
}

function isProgram(file: string): boolean {
    try {
        accessSync(file, constants.X_OK);
        return statSync(file).isFile();
    } catch {
        return false;
    }
}

/** An absolute path. Relative entries of the PATH are passed over: they lead into the workspace. */
export function findProgram(setting: string, trustedFolder: string | undefined): string | undefined {
    const candidates = setting.includes("/")
        ? [resolvePath(setting, trustedFolder)]
        : (process.env.PATH ?? "")
              .split(path.delimiter)
              .filter((folder) => path.isAbsolute(folder))
              .map((folder) => path.join(folder, setting));
    return candidates.find((file) => file && isProgram(file));
}
