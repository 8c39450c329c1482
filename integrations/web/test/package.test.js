/** The packed tarball in an empty Vite project, with the README's first use. */

import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import { png } from "./support/files.js";
import { hills } from "./support/oracle.js";
import { WEB, inPage } from "./support/session.js";

const project = mkdtempSync(path.join(tmpdir(), "basrelief-"));
const run = (command, cwd = project) => execSync(command, { cwd, encoding: "utf8" });
const write = (name, contents) => writeFileSync(path.join(project, name), contents);
const servers = [];
after(async () => {
  await Promise.all(servers.map((server) => server.kill() && once(server, "exit")));
  rmSync(project, { recursive: true });
});

const { devDependencies } = JSON.parse(readFileSync(path.join(WEB, "package.json")));
const [{ filename }] = JSON.parse(run(`npm pack --json --ignore-scripts --pack-destination "${project}"`, WEB));
const tools = ["three", "@types/three", "vite", "typescript"].map((name) => [name, devDependencies[name]]);
write(
  "package.json",
  JSON.stringify({ type: "module", dependencies: { basrelief: `file:${filename}`, ...Object.fromEntries(tools) } }),
);
run("npm install --prefer-offline");

mkdirSync(path.join(project, "public"));
write("public/bricks_height.png", png(hills(64, 64)));
write("index.html", '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.ts"></script>');
write(
  "main.ts",
  `import * as THREE from "three";
import { loadHeightMap, mesh } from "basrelief";
import { stageOf } from "basrelief/three";

const [scene, renderer, camera] = [new THREE.Scene(), new THREE.WebGLRenderer(), new THREE.PerspectiveCamera()];
camera.position.set(0.5, 0, 1.5);
${/```js\n([^`]*)```/.exec(readFileSync(path.join(WEB, "README.md"), "utf8"))[1]}
const meshed = await mesh(await loadHeightMap("bricks_height.png"));
stageOf(scene).addEventListener("change", () => {
  renderer.render(scene, camera);
  document.title = [renderer.info.render.triangles, meshed.mesh.triangles.length / 3, relief.settings.heightScale].join(" ");
});
renderer.render(scene, camera);`,
);
run("npx vite build --logLevel error");

async function serve(command) {
  const options = [command, "--host", "127.0.0.1", "--port", "0"];
  const server = spawn(process.execPath, ["node_modules/vite/bin/vite.js", ...options], {
    cwd: project,
    env: { ...process.env, NO_COLOR: "1" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  servers.push(server);
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error(`vite ${command} has ended`)));
    createInterface(server.stdout).on("line", (line) => /http:\S+/.test(line) && resolve(/http:\S+/.exec(line)[0]));
  });
}

const urls = { dev: await serve("dev"), preview: await serve("preview") };

test("its types hold, in strict TypeScript", () => {
  run("npx tsc main.ts --noEmit --strict --target es2022 --module preserve --moduleResolution bundler");
});

for (const [command, url] of Object.entries(urls)) {
  inPage(`it runs under vite ${command}`, url, async (page) => {
    await page.waitForFunction(() => document.title);
    const [drawn, meshed, heightScale] = (await page.title()).split(" ").map(Number);
    assert.ok(drawn > 100 && meshed > 100 && heightScale === 0.06, await page.title());
  });
}
