// Fills dist/ with all that the .vsix holds: the bundle, its packages' licences and the schema.
import { build } from "esbuild";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const { metafile } = await build({
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.js",
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node18",
    external: ["vscode"],
});

const packages = new Set(
    Object.keys(metafile.inputs).flatMap((input) => /^.*node_modules\/[^/]+/.exec(input) ?? []),
);
const notices = [...packages].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split("/").pop()}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join(`\n${"-".repeat(80)}\n`));
copyFileSync("../../data/schemas/config.schema.json", "dist/config.schema.json");
