// @ts-check
/** Measures the figures of `docs/benchmarks.md`. Run nothing beside it. */

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

import { build, createServer } from "vite";

import { launch } from "../scripts/browser.js";

const web = path.dirname(import.meta.dirname);
const root = path.resolve(web, "../..");
const ROUNDS = 5;
/** Of a map's range of values. */
const TOLERANCE = 0.02;
/** The other two are small patterns for examples. */
const MAPS = readdirSync(path.join(root, "data")).filter((it) => /_height/.test(it) && !/button|stairs/.test(it));

/** @type {(values: number[]) => number} */
const mean = (values) => Math.exp(values.reduce((sum, it) => sum + Math.log(it), 0) / values.length);
/** @type {(values: number[]) => string} */
const spread = (values) =>
  `${mean(values).toFixed(2)} (${Math.min(...values).toFixed(2)} to ${Math.max(...values).toFixed(2)})`;

/** @type {(file: string, effort: string) => number} the least time on one thread, in ms */
function native(file, effort) {
  const folder = mkdtempSync(path.join(tmpdir(), "basrelief-"));
  const flags = ["--height-scale=1", `--error=${TOLERANCE}`, `--effort=${effort}`, "--threads=1", "--json"];
  const command = [
    "run",
    "--release",
    "--quiet",
    "--",
    "mesh",
    `data/${file}`,
    ...flags,
    "-o",
    path.join(folder, "out.stl"),
  ];
  const once = () => JSON.parse(execFileSync("cargo", command, { cwd: root, encoding: "utf8", stdio: "pipe" })).mesh_ms;
  const times = Array.from({ length: ROUNDS }, once);
  rmSync(folder, { recursive: true });
  return Math.min(...times);
}

/** @type {(entry: string) => Promise<Record<string, string | number>[]>} a bundle without three.js, in kB */
async function download(entry) {
  const rolldownOptions = {
    input: path.join(web, entry),
    external: ["three"],
    preserveEntrySignatures: /** @type {const} */ ("strict"),
  };
  const built = await build({
    configFile: false,
    logLevel: "silent",
    worker: { format: "es" },
    build: { write: false, rolldownOptions },
  });
  const files = "output" in built ? built.output : [];
  return files.map((file) => {
    const bytes = Buffer.from(file.type === "chunk" ? file.code : file.source);
    const [size, gzip, brotli] = [bytes, gzipSync(bytes, { level: 9 }), brotliCompressSync(bytes)].map((it) =>
      Math.round(it.length / 1000),
    );
    return { file: path.basename(file.fileName), size: size ?? 0, gzip: gzip ?? 0, brotli: brotli ?? 0 };
  });
}

const server = await createServer({
  configFile: false,
  root: web,
  logLevel: "warn",
  optimizeDeps: { noDiscovery: true },
  server: { host: "127.0.0.1", port: 0, fs: { allow: [root] } },
});
const browser = await launch();
const page = await browser.newPage();
await page.goto(`${(await server.listen()).resolvedUrls?.local[0]}bench/index.html`);
/** @type {(name: string, file: string, ...more: unknown[]) => Promise<any>} */
const measure = (name, file, ...more) =>
  page.evaluate(
    ([name, ...rest]) => Reflect.get(window, String(name))(...rest),
    [name, `/@fs${root}/data/${file}`, ...more],
  );

for (const effort of ["fast", "balanced"]) {
  const rows = [];
  for (const file of MAPS)
    rows.push({ file, native: native(file, effort), ...(await measure("meshing", file, effort, TOLERANCE, ROUNDS)) });
  console.log(`Meshing at effort ${effort}, in ms`);
  console.table(
    rows.map((row) =>
      Object.fromEntries(Object.entries(row).map(([key, it]) => [key, typeof it === "number" ? Math.round(it) : it])),
    ),
  );
  console.log(`  time, over native's: ${spread(rows.map((it) => it.browser / it.native))}`);
  console.log(`  speed, over delatin's: ${spread(rows.map((it) => it.delatin / it.browser))}`);
  console.log(`  triangles, over delatin's: ${spread(rows.map((it) => it.triangles / it.delatinTriangles))}\n`);
}

const views = [];
for (const [file, depth] of /** @type {const} */ ([
  ["mountain_height.png", 0.18],
  ["bricks_height.png", 0.04],
  ["rock_height.png", 0.05],
])) {
  for (const eye of ["whole", "close"]) {
    for (const pixels of [1, 4]) views.push({ file, eye, ...(await measure("displacing", file, depth, eye, pixels)) });
  }
}
console.log("Triangles at 1920×1080, beside a uniform grid with a displacementMap");
console.table(views);
await Promise.all([browser.close(), server.close()]);

console.log("What a game downloads for basrelief/three");
console.table(await download("dist/three/index.js"));
console.log("What mesh and bake add");
console.table(await download("dist/meshing.js"));
