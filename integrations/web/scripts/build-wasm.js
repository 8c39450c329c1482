// @ts-check
/** Builds the WebAssembly modules and their glue. It needs Rust, and adds the target if `rustup` lacks it. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";

const TARGET = "wasm32-unknown-unknown";
const web = path.dirname(import.meta.dirname);
const rust = path.join(web, "rust");
const built = path.resolve(process.env.CARGO_TARGET_DIR ?? path.join(rust, "target"));
/** Panic messages name source files, and should not tell where this machine keeps them. */
const hiddenFolders = [process.env.CARGO_HOME ?? path.join(homedir(), ".cargo"), path.resolve(web, "../..")];

/**
 * @param {string} program
 * @param {string[]} args
 * @returns {Promise<string>} what it printed
 */
async function run(program, args) {
  const env = { ...process.env, CARGO_TARGET_DIR: built };
  const child = spawn(program, args, { cwd: rust, env, stdio: ["ignore", "pipe", "inherit"] });
  child.on("error", () => stop(`${program}: it cannot be run; install Rust 1.95 or later with rustup`));
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
  return child.exitCode === 0 ? output.trim() : stop(`${program} ${args.join(" ")}: it failed; see above`);
}

/**
 * @param {string} message
 * @returns {never}
 */
function stop(message) {
  console.error(message);
  process.exit(1);
}

/**
 * @param {string} profile
 * @param {string[]} flags for `rustc`
 * @param {Record<string, string>} folders where each crate's module goes
 * @returns {Promise<void>}
 */
async function build(profile, flags, folders) {
  const all = ["-Ctarget-feature=+simd128", ...hiddenFolders.map((it) => `--remap-path-prefix=${it}=.`), ...flags];
  const crates = Object.keys(folders).map((name) => `--package=${name}`);
  const config = `--config=target.${TARGET}.rustflags=${JSON.stringify(all)}`;
  await run("cargo", ["build", "--locked", `--profile=${profile}`, `--target=${TARGET}`, config, ...crates]);
  for (const [name, folder] of Object.entries(folders)) {
    const module = path.join(built, TARGET, profile, `${name}.wasm`);
    await run("cargo", ["run", "--locked", "--quiet", "--package=bindgen", "--", module, path.join(web, folder)]);
  }
}

if (!existsSync(await run("rustc", ["--print=target-libdir", `--target=${TARGET}`]))) {
  await run("rustup", ["target", "add", TARGET]);
}
await Promise.all([
  // At its own limit on inlining, the smallest level halves the speed. At this one it is nearly as fast as level "s".
  build("small", ["-Cllvm-args=-inline-threshold=60"], { frames: "src/wasm" }),
  build("release", [], { meshing: "src/wasm", files: "page/files/wasm" }),
]);
