/** Scenes, frames, rays, `mesh` and `bake`. */

import assert from "node:assert/strict";

import { png } from "./support/files.js";
import { inHarness } from "./support/harness.js";
import { hills } from "./support/oracle.js";
import { assertNear } from "./support/session.js";

for (const streaming of [false, true]) {
  inHarness(`deltas add up to a whole frame within the tolerance, streaming: ${streaming}`, async (run) => {
    const steps = await run(async (streaming) => {
      await init();
      const [rig, map, scene, held, steps] = [new Rig(0, 0, 3), hills(200, 120), new Scene(), new Map(), []];
      const material = scene.addMaterial({ heightMap: map, heightScale: 0.2 });
      scene.addModel([{ mesh: plainOf(new THREE.PlaneGeometry(2, 2)), material }]);
      const tessellator = new Tessellator({ streaming });
      for (const eye of [
        [6, 0, 6],
        [1.5, 0.4, 1],
        [0.9, 0.2, 0.4],
        [0.9, 0.2, 0.4],
      ]) {
        rig.look(...eye);
        let frame;
        let changes = 0;
        do {
          frame = await tessellator.frame(scene, viewOf(rig.camera, { surroundings: 4 }));
          for (const id of frame.removed) if (!held.delete(id)) throw new Error(`${id} was never there`);
          for (const piece of frame.appeared) held.set(piece.id, piece.mesh);
          changes += frame.appeared.length;
        } while (frame.pendingPatches > 0);
        const triangles = [...held.values()].flatMap((it) => trianglesOf(it.positions, it.triangles));
        const cracks = openEdges(triangles).filter((edge) =>
          edge.some(([x, y]) => Math.max(Math.abs(x), Math.abs(y)) < 0.9999),
        );
        const counts = [
          held.size - frame.pieceCount,
          [...held.values()].reduce((sum, it) => sum + it.triangles.length / 3, 0) - frame.triangleCount,
        ];
        steps.push({
          counts,
          changes,
          cracks: cracks.length,
          told: frame.error,
          error: rig.pixelError(triangles, map, 0.2),
          triangles: triangles.length,
        });
      }
      return steps;
    }, streaming);
    for (const { counts, cracks, error, told } of steps) {
      assert.deepEqual([counts, cracks], [[0, 0], 0]);
      assert.ok(error <= told + 0.01 && told <= 1, `${error} within ${told}`);
    }
    assert.ok(steps[0].triangles < steps[1].triangles / 2);
    assert.ok(streaming || steps[3].changes === 0);
  });
}

inHarness("an instance that moves keeps its pieces, and one that is removed takes them along", async (run) => {
  const found = await run(async () => {
    await init();
    const [rig, scene, tessellator] = [new Rig(1, 1, 6), new Scene(), new Tessellator()];
    const material = scene.addMaterial({ heightMap: hills(32, 32), heightScale: 0.2 });
    const prototype = scene.addPrototype([{ mesh: plainOf(new THREE.BoxGeometry()), material }], {
      attributes: ["tangents"],
    });
    const matrix = new THREE.Matrix4();
    const [instance, next] = [
      scene.addInstance(prototype, matrix.elements),
      () => tessellator.frame(scene, viewOf(rig.camera)),
    ];
    const first = await next();
    scene.moveInstance(instance, matrix.makeTranslation(0.001, 0, 0).elements);
    const second = await next();
    scene.removeInstance(instance);
    const third = await next();
    return {
      owners: first.appeared.every((it) => it.owner === instance && it.material === material && it.isInView),
      attributes: Object.keys(first.appeared[0].mesh).sort(),
      ids: [first.appeared, second.moved].map((pieces) => pieces.map((it) => it.id)).concat([third.removed]),
      moves: [second.appeared.length, second.moved[0].transform[12]],
    };
  });
  assert.deepEqual(
    [found.owners, found.attributes, found.moves],
    [true, ["positions", "tangents", "triangles"], [0, 0.001]],
  );
  assert.deepEqual(found.ids.slice(1), [found.ids[0], found.ids[0]]);
});

inHarness("rays hit the finest relief, and follow edits", async (run) => {
  const [errors, last] = await run(async () => {
    await init();
    const [map, scene] = [hills(40, 30), new Scene()];
    const material = scene.addMaterial({ heightMap: map });
    const transform = new THREE.Matrix4().makeTranslation(1e6, 0, 0).elements;
    const model = scene.addModel([{ mesh: plainOf(new THREE.PlaneGeometry(2, 2)), material }], { transform });
    const cast = (at) =>
      scene.castRay({
        origin: [1e6 - 1 + ((at % 40) + 0.5) / 20, 1 - (Math.floor(at / 40) + 0.5) / 15, 5],
        direction: [0, 0, -2],
      });
    const errors = [0.1, -0.3].map((heightScale) => {
      scene.setMaterial(material, { heightMap: map, heightScale });
      return worstOf(Array.from(map.samples, (it, at) => 5 - cast(at).distance - (it / 65535 - 0.5) * heightScale));
    });
    const { owner, uv } = cast(41);
    scene.removeModel(model);
    return [errors, [owner - model, ...uv, Number(cast(41) !== undefined)]];
  });
  assertNear(errors, [0, 0], 1e-5);
  assertNear(last, [0, 1.5 / 40, 1.5 / 30, 0], 1e-6);
});

inHarness("mesh keeps its bound, tells its progress and leaves the samples with the caller", async (run) => {
  const { error, told, triangles, shares, kept } = await run(async () => {
    const [map, shares] = [hills(300, 260), []];
    const { mesh: made, error: told } = await mesh(map, {
      tolerance: 0.1,
      heightScale: 20,
      cellSize: [2, 3],
      onProgress: (it) => shares.push(it),
    });
    const triangles = trianglesOf(made.positions, made.triangles);
    const found = surfaceOver(triangles, 300, 260, ([x, y, z]) => [x / 2, z / 3, y]);
    const error = worstOf(found.map((it, at) => it - (20 * map.samples[at]) / 65535));
    return { error, told, triangles: triangles.length, shares, kept: map.samples.length };
  });
  assert.ok(error <= told + 1e-5 && told <= 0.1 && triangles < 15_000, `${error} within ${told}, with ${triangles}`);
  assert.deepEqual([shares, shares.at(-1), kept], [shares.toSorted(), 1, 300 * 260]);
  assert.ok(shares.length > 1);
});

inHarness("a bake of a closed model is closed, and has its relief", async (run) => {
  const { open, volume, error, isOwn } = await run(async () => {
    await init();
    const scene = new Scene();
    const material = scene.addMaterial({ heightMap: hills(64, 64), heightScale: 0.04, midlevel: 0 });
    scene.addModel([{ mesh: plainOf(new THREE.BoxGeometry()), material }]);
    const { parts, error } = await bake(scene, { tolerance: 0.002 });
    const triangles = parts.flatMap(({ mesh }) => trianglesOf(mesh.positions, mesh.triangles));
    return {
      open: openEdges(triangles).length,
      volume: volumeOf(triangles),
      error,
      isOwn: parts[0].material === material,
    };
  });
  assert.deepEqual([open, isOwn, error <= 0.002], [0, true, true]);
  assertNear(volume, 1 + 6 * 0.02, 0.01);
});

inHarness("a job that is cancelled ends its worker", async (run, page) => {
  const reason = await run(() => {
    const stop = new AbortController();
    const noise = { width: 2000, height: 2000, samples: new Uint8Array(4e6).map((_, at) => (at * at) % 251) };
    return refusal(() => mesh(noise, { effort: "best", signal: stop.signal, onProgress: () => stop.abort() }));
  });
  assert.match(reason, /^AbortError/);
  await Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));
});

inHarness(
  "a PNG keeps all its 16 bits, and a coloured one needs a channel",
  async (run) => {
    const [grey, coloured] = [
      hills(9, 5),
      { width: 2, height: 1, samples: Uint16Array.of(1, 30001, 60001, 65000, 2, 3) },
    ];
    const found = await run(
      async (files) => {
        const [grey, coloured] = files.map((bytes) => new File([Uint8Array.from(bytes)], "map.png"));
        const canvas = new OffscreenCanvas(3, 2);
        Object.assign(canvas.getContext("2d"), { fillStyle: "#808080" }).fillRect(0, 0, 3, 2);
        return [
          [...(await loadHeightMap(grey)).samples],
          [...(await loadHeightMap(coloured, { channel: "g" })).samples],
          [...(await loadHeightMap(await canvas.convertToBlob({ type: "image/jpeg" }))).samples],
          await refusal(() => loadHeightMap(coloured)),
          await refusal(() => loadHeightMap(new File([grey.slice(0, 60)], "cut.png"))),
          await refusal(() => loadHeightMap(new File(["text"], "notes.txt"))),
          await refusal(() => loadHeightMap("missing.png")),
        ];
      },
      [grey, coloured].map((it) => [...png(it)]),
    );
    assert.deepEqual(found.slice(0, 3), [[...grey.samples], [30001, 2], Array(6).fill(128 * 257)]);
    const messages = [
      /^Ambiguous map.png: .*option `channel`/,
      /^Corrupt cut.png: it is damaged/,
      /^Corrupt notes.txt/,
      /^Io missing.png/,
    ];
    messages.forEach((message, at) => assert.match(found[3 + at], message));
  },
  { expected: /404/ },
);

inHarness("what is faulty is named and refused, and the rest goes on", async (run) => {
  const found = await run(async () => {
    const early = await refusal(() => new Scene());
    await init();
    const [rig, scene, tessellator, plane] = [
      new Rig(0, 0, 3),
      new Scene(),
      new Tessellator(),
      plainOf(new THREE.PlaneGeometry()),
    ];
    const material = scene.addMaterial({ heightMap: hills(8, 8) });
    const frame = (more) => tessellator.frame(scene, viewOf(rig.camera, more));
    scene.addModel([{ mesh: { ...plane, triangles: Uint32Array.of(0, 1, 9) }, material }]);
    scene.addModel([{ mesh: plane, material }]);
    const calls = [
      () => scene.addMaterial({ heightScale: NaN }),
      () => scene.addMaterial({ wrap: "tile" }),
      () => scene.removeMaterial(material),
      () => new Scene().addModel([{ mesh: plane, material }]),
      () => scene.addModel([{ mesh: plane, material }], { transform: [1, 2, 3] }),
      () => frame(),
      () => frame({ pixelError: -1 }),
      () => frame({ viewMatrix: [1] }),
      () => mesh({ width: 3, height: 3, samples: new Uint8Array(8) }),
      () => mesh(hills(8, 8), { tolerance: "1" }),
      () => bake(scene),
    ];
    const refusals = [early];
    for (const call of calls) refusals.push(await refusal(call));
    const { appeared, pieceCount } = await frame();
    tessellator.dispose();
    return [...refusals, await refusal(frame), `${appeared.length === pieceCount && pieceCount > 0}`];
  });
  const expected = [
    /^InvalidSetting scene: .*await init\(\)/,
    /^InvalidSetting .*height scale/,
    /^InvalidSetting wrap: .*"repeat", "clamp", "mirror"/,
    /^InvalidSetting material \d+: it is still in use/,
    /^StaleHandle material \d+/,
    /^InvalidSetting transform/,
    /^InvalidPolygon model \d+: triangles: an index is past the 4 positions/,
    /^InvalidSetting pixel error/,
    /^InvalidSetting viewMatrix: .*16 numbers/,
    /^InvalidMap height map/,
    /^InvalidSetting tolerance: .*give a number/,
    /^InvalidPolygon model/,
    /^StaleHandle tessellator/,
    /^true$/,
  ];
  expected.forEach((message, at) => assert.match(found[at], message));
});

inHarness("work that would run out of memory is refused, and the next job runs", async (run) => {
  const [refused, next] = await run(async () => {
    await init();
    let seed = 1;
    const [scene, samples] = [
      new Scene(),
      new Uint8Array(256 * 256).map(() => (seed = (seed * 48271) % 2147483647) >> 8),
    ];
    const material = scene.addMaterial({
      heightMap: { width: 256, height: 256, samples },
      heightUvTransform: [30, 0, 0, 30, 0, 0],
    });
    scene.addModel([{ mesh: plainOf(new THREE.PlaneGeometry()), material }]);
    return [await refusal(() => bake(scene, { effort: "fast" })), await refusal(() => mesh(hills(9, 9)))];
  });
  assert.match(refused, /^LimitExceeded scene: about \d+ triangles need \d+ MiB of memory/);
  assert.equal(next, "accepted");
  // An allocation that fails in spite of the estimate is a bare trap.
  const { failureOf } = await import("../dist/error.js");
  assert.equal(failureOf(new WebAssembly.RuntimeError("unreachable"), "scene").kind, "LimitExceeded");
});

inHarness("a normal map has the slopes of its heights, in a size that every device takes", async (run) => {
  const [size, slopes] = await run(async () => {
    const samples = new Float32Array(5000 * 8).map(
      (_, at) => 3 * Math.min(at % 5000, 2500) - 2 * Math.floor(at / 5000),
    );
    const { picture, heightScale } = await normalMap({ width: 5000, height: 8, samples }, "clamp");
    const slopesAt = (column) => {
      const [x, y, z] = Array.from(
        picture.pixels.subarray(4 * (4 * picture.width + column)).slice(0, 3),
        (it) => it - 127.5,
      );
      return [-x / z / heightScale, y / z / heightScale];
    };
    return [[picture.width, picture.height], [2000, 2100].flatMap(slopesAt)];
  });
  assert.deepEqual(size, [4096, 8]);
  assertNear(slopes, [3, -2, 0, -2], 0.05);
});
