// @ts-check
/** Fills `dist` with what the npm package holds. */

import { execSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import path from "node:path";

process.chdir(path.dirname(import.meta.dirname));
rmSync("dist", { recursive: true, force: true });
execSync("tsc --project tsconfig.package.json", { stdio: "inherit" });
cpSync("src/wasm", "dist/wasm", { recursive: true });
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(`../../${licence}`, `dist/${licence}`);
