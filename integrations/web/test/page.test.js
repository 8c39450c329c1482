/** The page, as a person uses it. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";

import { validateBytes } from "gltf-validator";
import { preview } from "vite";

import { asciiStl, png, readGlb, readStl } from "./support/files.js";
import { boundsOf, hills, openEdges, surfaceOver, volumeOf, worstOf } from "./support/oracle.js";
import { ON_LOOPBACK, WEB, assertNear, inPage } from "./support/session.js";

const server = await preview({ configFile: false, root: WEB, build: { outDir: "site" }, preview: ON_LOOPBACK });
after(() => server.close());
const onPage = (name, body, options) => inPage(name, server.resolvedUrls.local[0], body, options);

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [bits & 1, (bits >> 1) & 1, bits >> 2]);
const FACES = [
  [0, 2, 3, 1],
  [4, 5, 7, 6],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 4, 6, 2],
  [1, 3, 7, 5],
];
const CUBE = `${CORNERS.map((it) => `v ${it.join(" ")}\n`).join("")}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n${FACES.map((face) => `f ${face.map((it, at) => `${it + 1}/${at + 1}`).join(" ")}\n`).join("")}`;
const MAP = hills(48, 32);

/** The number of triangles, once the picture has caught up. */
async function settled(page) {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  await page.waitForSelector("main[aria-busy=false]");
  return Number((await page.textContent("#triangles")).replaceAll(",", ""));
}

async function drop(page, files, target = "main") {
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of files) transfer.items.add(new File([Uint8Array.fromBase64(bytes)], name));
      return transfer;
    },
    Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]),
  );
  await page.dispatchEvent(target, "drop", { dataTransfer });
  return settled(page);
}

async function downloaded(page, start) {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

const chosen = (page) => page.$$eval(".slot select", (lists) => lists.map((it) => it.selectedOptions[0].text));
const picture = (page) => page.screenshot({ clip: { x: 360, y: 70, width: 480, height: 330 } });

onPage("drop a model and maps, adjust, and download a GLB and a closed STL", async (page) => {
  assert.ok((await settled(page)) > 10_000);
  const colors = png({ width: 2, height: 1, samples: Uint8Array.of(250, 20, 20, 20, 20, 250) });
  const first = await drop(page, { "b.png": colors, "cube.obj": CUBE, "a.png": png(MAP) });
  assert.deepEqual(await chosen(page), ["cube.obj", "a.png", "b.png"]);

  const counts = [first];
  for (const [slider, value] of [
    ["#depth", "8"],
    ["#repeat", "6"],
    ["#tolerance", "1.5"],
  ]) {
    const before = await picture(page);
    await page.fill(slider, value);
    counts.push(await settled(page));
    assert.notDeepEqual(await picture(page), before, slider);
  }
  assert.ok(counts[0] < counts[1] && counts[1] < counts[2] && counts[3] < counts[2], `${counts}`);

  const glb = await downloaded(page, () => page.click("#glb"));
  const { json, triangles } = readGlb(glb.bytes);
  assert.deepEqual(
    [glb.name, (await validateBytes(glb.bytes)).issues.numErrors, json.images.length],
    ["cube-relief.glb", 0, 2],
  );
  assert.equal(openEdges(triangles).length, 0);
  assert.match(await page.textContent(".success"), new RegExp(`${triangles.length.toLocaleString("en")} triangles`));
  // The middle of the face at z = 1 has two repeats, 8% deep, to within the tolerance of 2.8 pixels in 2000.
  const [low, high] = [Math.min(...MAP.samples), Math.max(...MAP.samples)];
  const found = surfaceOver(triangles, 96, 64, ([x, y, z]) => [96 * x - 0.5, 64 * (1 - y) - 0.5, z]);
  const errors = found.map((z, at) => {
    const [column, row] = [at % 96, Math.floor(at / 96)];
    const truth = 1 + (0.08 * (MAP.samples[(row % 32) * 48 + (column % 48)] - (low + high) / 2)) / (high - low);
    return Math.abs(column - 48) < 38 && Math.abs(row - 32) < 25 ? z - truth : 0;
  });
  assert.ok(worstOf(errors) <= 2 ** 1.5 / 2000 && worstOf(errors) > 1 / 2000, `${worstOf(errors)}`);

  await page.fill("#print-size", "50");
  const print = readStl((await downloaded(page, () => page.click("#stl"))).bytes);
  assert.equal(openEdges(print).length, 0);
  assertNear(volumeOf(print) / 50 ** 3, volumeOf(triangles), 0.002);
  assertNear(boundsOf(print).size, [54, 54, 54], 0.2);

  // What it writes, it reads.
  await page.fill("#repeat", "0");
  await page.fill("#tolerance", "4");
  await drop(page, { "again.glb": (await downloaded(page, () => page.click("#glb"))).bytes });
  assert.deepEqual(await chosen(page), ["again.glb", "a.png", "The model's own"]);
  await downloaded(page, () => page.click("#glb"));
  assert.match(await page.textContent(".warning"), /normal texture/);
});

onPage("a survey prints at its true scale on a base, and an STL keeps its size and its axes", async (page) => {
  const metres = Array.from(MAP.samples, (it) => Math.round(it / 1000));
  const rows = Array.from({ length: 32 }, (_, row) => metres.slice(48 * row, 48 * row + 48).join(" "));
  await drop(page, {
    "hill.asc": `ncols 48\nnrows 32\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n${rows.join("\n")}\n`,
  });
  assert.deepEqual(await chosen(page), ["Terrain", "hill.asc", "None"]);
  assert.match(await page.textContent("#depth-value"), /1× true scale/);
  await page.fill("#print-size", "47");
  const ground = readStl((await downloaded(page, () => page.click("#stl"))).bytes);
  const { low, high } = boundsOf(ground);
  const found = surfaceOver(ground, 48, 32, ([x, y, z]) => [x - low[0], high[1] - y, z - low[2]]);
  assert.ok(openEdges(ground).length === 0 && volumeOf(ground) > 0);
  assertNear(worstOf(found.map((z, at) => z - 3 - (metres[at] - Math.min(...metres)) / 10)), 0, 47 / 2000);

  const tower = FACES.flatMap(([a, b, c, d]) => [
    [a, b, c],
    [a, c, d],
  ]).map((face) => face.map((it) => CORNERS[it].map((at, axis) => at * [10, 20, 80][axis])));
  await drop(page, { "tower.stl": asciiStl(tower) });
  const print = readStl((await downloaded(page, () => page.click("#stl"))).bytes);
  assert.equal(openEdges(print).length, 0);
  assertNear([...boundsOf(print).low, ...boundsOf(print).high], [0, 0, 0, 10, 20, 80], 1.05);
});

onPage("a bad file is named, as text, and leaves the work as it was", async (page) => {
  const markup = "<img src=x onerror=document.title=1>";
  const library = `newmtl ${markup}\nmap_Kd missing.png\n`;
  await drop(page, { [`${markup}.obj`]: CUBE, "hills_height.png": png(MAP) });
  await page.fill("#depth", "6");
  const state = async () => [await settled(page), await chosen(page), await page.inputValue("#depth")];
  const before = await state();
  assert.deepEqual(before[1], [`${markup}.obj`, "hills_height.png", "The model's own"]);
  const cases = [
    [{ "cut.png": png(MAP).subarray(0, 200) }, /^cut.png: it is damaged or cut short .*; export or download it again/],
    [{ "empty.glb": "" }, /^empty.glb: the file is empty/],
    [{ "words.obj": "v 0 0 zero\nf 1 2 3\n" }, /^words.obj: line 1/],
    [{ "scene.fbx": "Kaydara" }, /^scene.fbx: .*export it as .obj/],
    [
      { "a.obj": `mtllib a.mtl\nusemtl ${markup}\n${CUBE}`, "a.mtl": library },
      /^a.obj: material "<img.*missing.png: there is no such file/,
    ],
    [{ "good_height.png": png(hills(8, 8)), "bad_color.jpg": "no picture" }, /^bad_color.jpg: /],
    [{ "a.obj": CUBE, "b.obj": CUBE }, /^a.obj, b.obj: these are several models/],
    [{ "a.png": png(MAP), "b.png": png(MAP) }, /^a.png, b.png: it is not clear which/],
  ];
  for (const [files, message] of cases) {
    await drop(page, files);
    assert.match(await page.textContent("[role=alert] p"), message);
    assert.deepEqual(await state(), before);
  }
  assert.deepEqual([await page.title(), await page.locator("img").count()], ["basrelief", 1]);

  await drop(page, {
    "ao.png": png(MAP),
    "disp.png": png(hills(8, 8)),
    "normal.png": png(MAP),
    "albedo.png": png(MAP),
  });
  assert.deepEqual((await chosen(page)).slice(1), ["disp.png", "albedo.png"]);

  const coloured = png({ width: 2, height: 2, samples: Uint8Array.of(0, 200, 9, 250, 0, 9, 0, 90, 9, 250, 30, 9) });
  await drop(page, { "rgb.png": coloured }, "[data-slot=heights]");
  assert.match(await page.textContent("[role=alert] p"), /^rgb.png: the picture is coloured/);
  await page.getByLabel("Read it as").selectOption("Green channel");
  await page.getByText("Read again").click();
  await settled(page);
  assert.equal((await chosen(page))[1], "rgb.png");
});

onPage("long work shows its progress and can be cancelled", async (page) => {
  await settled(page);
  let downloads = 0;
  page.on("download", () => downloads++);
  // The plain model is quicker to draw.
  await page.getByLabel("Plain").check();
  await page.fill("#tolerance", "-2");
  await page.fill("#repeat", "3");
  await page.click("#glb");
  await page.waitForFunction(() => document.querySelector("progress")?.value > 0);
  const workers = page.workers();
  await Promise.all([Promise.race(workers.map((it) => it.waitForEvent("close"))), page.getByText("Cancel").click()]);
  assert.deepEqual([await page.locator(".notice").count(), downloads], [0, 0]);

  // So can the picture's own relief. Here its worker never answers.
  for (const worker of page.workers()) await worker.evaluate(() => (self.onmessage = null)).catch(() => "it has ended");
  await page.getByLabel("Relief", { exact: true }).check();
  await page.getByLabel("Refining the relief").waitFor();
  await page.keyboard.press("Escape");
  assert.equal(await settled(page), 80);

  await page.fill("#tolerance", "4");
  await page.fill("#repeat", "2");
  assert.ok((await settled(page)) > 80);
  assert.equal((await downloaded(page, () => page.click("#glb"))).name, "Gate-relief.glb");
});

onPage(
  "it works on a phone's screen, from the keyboard alone",
  async (page) => {
    await drop(page, { "cube.obj": CUBE, "hills_height.png": png(MAP) });
    assert.ok(
      await page.evaluate(() =>
        [document.documentElement, document.querySelector("aside")].every((it) => it.scrollWidth <= innerWidth),
      ),
    );
    // Playwright takes a moment to start listening for this.
    const [canvas, chooser] = [page.locator("#picture"), page.waitForEvent("filechooser")];
    const tabTo = async (selector) => {
      for (let presses = 0; !(await page.$eval(selector, (it) => it === document.activeElement)); presses++) {
        assert.ok(presses < 25, `${selector} is not reached`);
        await page.keyboard.press("Tab");
      }
      const { x, y, width, height } = await page.locator(selector).boundingBox();
      assert.ok(x >= 0 && y >= 0 && x + width <= 360 && y + height <= 641, `${selector} is off the screen`);
    };
    const steps = [
      ["#picture", "ArrowLeft"],
      ["#picture", "+"],
      ["[value=relief]", "ArrowRight"],
      ["[name=wireframe]", "Space"],
      ["#depth", "PageUp"],
      ["#invert", "Space"],
    ];
    for (const [selector, key] of steps) {
      await tabTo(selector);
      const before = await canvas.screenshot();
      await page.keyboard.press(key);
      await settled(page);
      assert.notDeepEqual(await canvas.screenshot(), before, `${key} on ${selector}`);
    }
    await tabTo("#stl");
    assert.equal((await downloaded(page, () => page.keyboard.press("Enter"))).name, "cube-relief.stl");

    const opener = "[data-slot=heights] button";
    await page.focus(opener);
    await page.keyboard.press("Enter");
    await (await chooser).setFiles({ name: "other.png", mimeType: "image/png", buffer: png(hills(8, 8)) });
    await page.getByLabel("Plain").check();
    assert.deepEqual([await settled(page), (await chosen(page))[1]], [12, "other.png"]);
  },
  { viewport: { width: 360, height: 640 } },
);
