/** `addRelief`. */

import assert from "node:assert/strict";

import { png } from "./support/files.js";
import { inHarness } from "./support/harness.js";
import { hills } from "./support/oracle.js";
import { assertNear } from "./support/session.js";

inHarness("relief follows the camera within a pixel, without cracks", async (run) => {
  const steps = await run(async () => {
    const [rig, map, steps] = [new Rig(0, 0, 9), hills(256, 200), []];
    const wall = rig.add(new THREE.PlaneGeometry(2, 2));
    await addRelief(wall, map, { heightScale: 0.2 });
    for (const eye of [
      [9, 0, 9],
      [1.6, 0.3, 0.8],
      [0.5, -0.4, 0.3],
      [-0.6, 0.5, 0.25],
      [9, 0, 9],
    ]) {
      rig.look(...eye);
      await rig.settle();
      const triangles = rig.drawn(wall);
      const cracks = openEdges(triangles).filter((edge) =>
        edge.some(([x, y]) => Math.max(Math.abs(x), Math.abs(y)) < 0.9999),
      );
      steps.push([triangles.length, rig.stage.triangleCount, cracks.length, rig.pixelError(triangles, map, 0.2)]);
    }
    return steps;
  });
  for (const [drawn, told, cracks, error] of steps)
    assert.ok(drawn === told && cracks === 0 && error <= 1.01, `${steps.join(" | ")}`);
  assert.ok(Math.max(steps[0][0], steps[4][0]) < steps[1][0] / 3);
});

inHarness("it is lit as a fine mesh of the same heights is, however the map lies", async (run) => {
  const differences = await run(async () => {
    const [map, differences] = [hills(256, 192), {}];
    const cases = {
      plain: () => undefined,
      turned: (texture) => Object.assign(texture, { rotation: 0.7, flipY: true }).repeat.set(1.5, 0.75),
      mirrored: (texture) => Object.assign(texture, { wrapS: THREE.MirroredRepeatWrapping }).repeat.set(2, 1),
      stretched: (_, mesh) => mesh.scale.set(-1.3, 0.7, 3),
      inverted: (_, __, options) => (options.heightScale = -0.1),
      vertices: (_, mesh) => (mesh.material = new THREE.MeshNormalMaterial()),
    };
    for (const [name, change] of Object.entries(cases)) {
      const [rig, options] = [new Rig(0.8, 0.5, 2.4), { heightScale: 0.1 }];
      const wall = rig.add(new THREE.PlaneGeometry(2, 2));
      const texture = new THREE.DataTexture(
        Float32Array.from(map.samples, (it) => it / 65535),
        256,
        192,
        THREE.RedFormat,
        THREE.FloatType,
      );
      texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
      change(texture, wall, options);
      // The reference reads the texture by three.js's own rules.
      texture.updateMatrix();
      const fine = new THREE.PlaneGeometry(2, 2, 250, 250);
      const at = (x, y) =>
        map.samples[((y + 192) % 192) * 256 + (name === "mirrored" ? Math.min(255, Math.max(0, x)) : (x + 256) % 256)] /
        65535;
      for (let vertex = 0; vertex < fine.attributes.uv.count; vertex++) {
        const { x: u, y: v } = texture.transformUv(new THREE.Vector2().fromBufferAttribute(fine.attributes.uv, vertex));
        const [x, y] = [256 * u - 0.5, 192 * v - 0.5];
        const row = (y) => THREE.MathUtils.lerp(at(Math.floor(x), y), at(Math.floor(x) + 1, y), x - Math.floor(x));
        const value = THREE.MathUtils.lerp(row(Math.floor(y)), row(Math.floor(y) + 1), y - Math.floor(y));
        fine.attributes.position.setZ(vertex, ((value - 0.5) * options.heightScale) / wall.scale.z);
      }
      fine.computeVertexNormals();
      const reference = Object.assign(wall.clone(), { geometry: fine });
      const flat = rig.pixels();
      rig.scene.add(reference).remove(wall);
      const [truth, fromFlat] = [rig.pixels(), rig.differenceFrom(flat)];
      rig.scene.add(wall).remove(reference);
      await addRelief(wall, texture, options);
      await rig.settle();
      differences[name] = rig.differenceFrom(truth) / fromFlat;
    }
    return differences;
  });
  for (const share of Object.values(differences)) assert.ok(share < 0.15, JSON.stringify(differences));
});

inHarness("the mesh keeps its material, and later changes to that show", async (run) => {
  const { isKept, tints, calls } = await run(async () => {
    const [rig, geometry, material] = [
      new Rig(0.5, 0, 2),
      new THREE.PlaneGeometry(2, 2),
      new THREE.MeshStandardMaterial(),
    ];
    const wall = Object.assign(rig.add(geometry, material), { frustumCulled: false });
    await addRelief(wall, hills(32, 32), { heightScale: 0.1 });
    await rig.settle();
    const tint = () =>
      [
        ...rig
          .pixels()
          .subarray(4 * (120 * 320 + 160))
          .slice(0, 3),
      ]
        .map((it) => Number(it > 60))
        .join("");
    const tints = [tint()];
    const isKept = wall.material === material && wall.geometry === geometry && material.normalMap === null;
    for (const change of [
      () => material.color.set("red"),
      () => (wall.material = new THREE.MeshPhongMaterial({ color: "blue" })),
      () => wall.layers.set(3),
    ]) {
      change();
      tints.push(tint());
    }
    wall.layers.set(0);
    rig.pixels();
    return { isKept, tints, calls: rig.renderer.info.render.calls - wall.children.filter((it) => it.visible).length };
  });
  assert.deepEqual([isKept, tints, calls], [true, ["111", "100", "001", "000"], 0]);
});

inHarness("relief that is seen face on still casts its shadows", async (run) => {
  const [without, withShadows] = await run(async () => {
    const rig = new Rig(0, 0, 8);
    const wall = Object.assign(rig.add(new THREE.PlaneGeometry(2, 2)), { receiveShadow: true });
    Object.assign(rig.camera, { fov: 11 }).updateProjectionMatrix();
    wall.material.shadowSide = THREE.FrontSide;
    rig.renderer.shadowMap.enabled = rig.sun.castShadow = true;
    rig.sun.position.set(-4, 0, 1);
    rig.sun.shadow.normalBias = 0.03;
    // A ridge down the middle. Its shadow reaches 0.8 to the right.
    await addRelief(
      wall,
      { width: 64, height: 4, samples: new Uint8Array(256).map((_, at) => (Math.abs((at % 64) - 31.5) < 3 ? 255 : 0)) },
      { heightScale: 0.2, midlevel: 0 },
    );
    const brightness = [];
    for (wall.castShadow of [false, true]) {
      await rig.settle();
      brightness.push([80, 240].map((column) => rig.pixels()[4 * (120 * 320 + column)]));
    }
    return brightness;
  });
  assertNear([without[1], withShadows[0]], [without[0], without[0]], 3);
  assert.ok(withShadows[1] < 0.7 * without[1], `${withShadows} and ${without}`);
});

inHarness("it follows the mesh's transform, and keeps its depth in world units", async (run) => {
  const steps = await run(async () => {
    const [rig, parent, steps] = [new Rig(3, 2, 5), new THREE.Group(), []];
    const box = rig.add(new THREE.BoxGeometry());
    rig.scene.add(parent.add(box));
    await addRelief(box, { width: 2, height: 2, samples: new Uint8Array(4).fill(255) }, { heightScale: 0.2 });
    const changes = [
      () => undefined,
      () => parent.position.set(1, 0, -1),
      () => box.scale.set(2, -1, 0.5),
      () => (parent.rotation.y = Math.PI / 2),
      () => new Promise((resolve) => setTimeout(resolve, 1200)),
      () => box.geometry.scale(1, 3, 1),
    ];
    for (const change of changes) {
      await change();
      await rig.settle();
      const triangles = rig.drawn(box);
      steps.push([
        openEdges(triangles).length,
        Math.sign(volumeOf(triangles)),
        ...boundsOf(triangles).low,
        ...boundsOf(triangles).size,
      ]);
    }
    return steps;
  });
  const turned = [0, 1, 0.65, -0.6, -2.1, 0.7, 1.2, 2.2];
  const expected = [
    [0, 1, -0.6, -0.6, -0.6, 1.2, 1.2, 1.2],
    [0, 1, 0.4, -0.6, -1.6, 1.2, 1.2, 1.2],
    [0, 1, -0.1, -0.6, -1.35, 2.2, 1.2, 0.7],
    turned,
    turned,
    [0, 1, 0.65, -1.6, -2.1, 0.7, 3.2, 2.2],
  ];
  expected.forEach((step, at) => assertNear(steps[at], step, 1e-3));
});

inHarness("two meshes that share an edge are joined", async (run) => {
  const gaps = await run(async () => {
    const rig = new Rig(1.5, 0.3, 1);
    const walls = [-0.5, 0.5].map((x) => rig.add(new THREE.PlaneGeometry(1, 1).translate(x, 0, 0)));
    await Promise.all(
      walls.map((wall, at) => addRelief(wall, hills(40 + 13 * at, 50), { heightScale: 0.1 + 0.1 * at })),
    );
    await rig.settle();
    const isInside = ([x, y]) => Math.abs(x) < 0.999 && Math.abs(y) < 0.499;
    return [walls, [walls[0]]].map(
      (some) => openEdges(some.flatMap((it) => rig.drawn(it))).filter((edge) => edge.some(isInside)).length,
    );
  });
  assert.ok(gaps[0] === 0 && gaps[1] > 0, `${gaps}`);
});

inHarness(
  "Raycaster hits the relief of a texture that is still loading, to 16 bits, with no frame",
  async (run, page) => {
    const map = hills(32, 16);
    await page.route("**/hills.png", (route) => route.fulfill({ body: png(map), contentType: "image/png" }));
    const { errors, hit, misses } = await run(
      async (samples) => {
        const wall = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.MeshStandardMaterial());
        wall
          .rotateX(-Math.PI / 2)
          .translateZ(7)
          .updateMatrixWorld();
        await addRelief(wall, new THREE.TextureLoader().load("hills.png"), { heightScale: 0.5 });
        const cast = (x, y, z, down = -1, far = Infinity) =>
          new THREE.Raycaster(new THREE.Vector3(x, y, z), new THREE.Vector3(0, down, 0), 0, far).intersectObject(wall);
        const above = (at) => cast(((at % 32) + 0.5) / 16 - 1, 9, (Math.floor(at / 32) + 0.5) / 8 - 1);
        const [{ object, uv, faceIndex, face, normal }, ...more] = above(33);
        return {
          errors: worstOf(samples.map((it, at) => above(at)[0].point.y - 7 - (it / 65535 - 0.5) * 0.5)),
          hit: [
            Number(object === wall),
            more.length,
            uv.x,
            uv.y,
            faceIndex,
            face.a,
            face.b,
            face.c,
            Math.sign(normal.z),
          ],
          misses: [cast(0, 0, 0, 1).length, cast(0, 9, 0, -1, 1).length, cast(1.1, 9, 0).length],
        };
      },
      [...map.samples],
    );
    assertNear(errors, 0, 2e-6);
    assertNear(hit, [1, 0, 1.5 / 32, 1 - 1.5 / 16, 0, 0, 2, 1, 1], 1e-6);
    assert.deepEqual(misses, [0, 0, 0]);
  },
);

inHarness("each material of an array has its own heights, and other attributes are carried along", async (run) => {
  const { size, slots, strays } = await run(async () => {
    const [rig, geometry] = [new Rig(2, 1.5, 2.5), new THREE.BoxGeometry(1, 1, 1, 2, 2, 2)];
    geometry.setAttribute("color", geometry.attributes.position.clone());
    const box = rig.add(
      geometry,
      [0, 1, 2, 3, 4, 5].map((slot) => new THREE.MeshStandardMaterial({ name: `${slot}`, vertexColors: true })),
    );
    await addRelief(box, [null, null, hills(32, 32)], { heightScale: 0.2, midlevel: 0 });
    await rig.settle();
    const children = box.children.filter((it) => it.visible);
    // The colour of a vertex is its place on the plain box.
    const strays = children.flatMap(
      ({
        geometry: {
          attributes: { position, color },
          index,
          drawRange,
        },
      }) =>
        Array.from(index.array.subarray(0, drawRange.count), (at) =>
          worstOf(
            [0, 1, 2].map((axis) => color.getComponent(at, axis) - Math.min(0.5, position.getComponent(at, axis))),
          ),
        ),
    );
    return {
      size: boundsOf(rig.drawn(box)).size,
      slots: [...new Set(children.map((it) => it.material.name))].sort().join(""),
      strays: worstOf(strays),
    };
  });
  assertNear(size, [1, 1.19, 1], 0.015);
  assert.equal(slots, "012345");
  assertNear(strays, 0, 1e-4);
});

inHarness("dispose gives the mesh back as it was, and frees all", async (run, page) => {
  const [before, during, afterwards] = await run(async () => {
    const rig = new Rig(1, 1, 2);
    const box = rig.add(new THREE.BoxGeometry());
    const state = () => {
      const picture = rig.pixels().reduce((sum, it) => sum + it, 0);
      const { memory, programs } = rig.renderer.info;
      return JSON.stringify([
        picture,
        memory,
        programs.length,
        Object.getOwnPropertyNames(box),
        box.children.length,
        box.frustumCulled,
        rig.stage.triangleCount,
      ]);
    };
    const before = state();
    const relief = await addRelief(box, hills(64, 64), { heightScale: 0.1 });
    await rig.settle();
    new THREE.Raycaster(new THREE.Vector3(0, 0, 2)).intersectObject(box);
    const during = state();
    // A frame is under way.
    relief.set({ heightScale: 0.2 });
    rig.pixels();
    await Promise.resolve();
    relief.dispose();
    relief.dispose();
    await rig.settle();
    return [before, during, state()];
  });
  assert.equal(afterwards, before);
  assert.notEqual(during, before);
  await Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));
});

inHarness("what is faulty is refused, and other meshes keep their relief", async (run) => {
  const { refusals, errors, triangles } = await run(async () => {
    const [rig, map, errors] = [new Rig(1, 1, 2), hills(16, 16), []];
    const [good, bad, bare] = [0, 2, 4].map((x) => rig.add(new THREE.PlaneGeometry().translate(x, 0, 0)));
    bad.geometry.attributes.position.setX(0, 1e20);
    bare.geometry.deleteAttribute("uv");
    const [relief] = await Promise.all([good, bad].map((it) => addRelief(it, map, { heightScale: 0.3 })));
    const calls = [
      () => addRelief(bare, map),
      () => addRelief(good, map),
      () => addRelief(new THREE.Group(), map),
      () => addRelief(new THREE.InstancedMesh(good.geometry, good.material, 2), map),
      () => addRelief(good.clone(), { ...map, width: 3 }),
      () => relief.set({ heightScale: Infinity }),
    ];
    const refusals = [];
    for (const call of calls) refusals.push(await refusal(call));
    rig.stage.addEventListener("error", ({ error }) => errors.push(error.message));
    await rig.settle();
    await rig.settle();
    return {
      refusals,
      errors,
      triangles: [rig.drawn(good).length > 50, rig.drawn(bad).length, relief.settings.heightScale],
    };
  });
  const expected = [
    /no attribute "uv"/,
    /has relief already/,
    /it is no Mesh/,
    /^Unsupported .*instanced/,
    /^InvalidMap/,
    /height scale/,
  ];
  expected.forEach((message, at) => assert.match(refusals[at], message));
  assert.deepEqual([errors.length, triangles], [1, [true, 0, 0.3]]);
  assert.match(errors[0], /polygon 0/);
});

inHarness("relief goes and comes with its mesh, and does not follow a reflection's camera", async (run) => {
  const counts = await run(async () => {
    const [rig, other, counts] = [new Rig(2, 1.5, 3), new Rig(1, 1, 1.5), {}];
    const [box, stays] = [rig.add(new THREE.BoxGeometry()), rig.add(new THREE.PlaneGeometry().translate(-2, 0, 0))];
    await Promise.all([addRelief(box, hills(64, 64), { heightScale: 0.1 }), addRelief(stays, hills(8, 8))]);
    const probe = new THREE.CubeCamera(0.1, 50, new THREE.WebGLCubeRenderTarget(400)).translateZ(20);
    const changes = {
      first: () => undefined,
      reflected: () => (rig.renderer.render(rig.scene, rig.camera), probe.update(rig.renderer, rig.scene)),
      hidden: () => (box.visible = false),
      shown: () => (box.visible = true),
      gone: () => other.scene.add(box),
    };
    for (const [name, change] of Object.entries(changes)) {
      change();
      await rig.settle();
      counts[name] = rig.stage.triangleCount - rig.drawn(stays).length;
    }
    await other.settle();
    return { ...counts, elsewhere: other.stage.triangleCount - other.drawn(box).length };
  });
  const { first } = counts;
  assert.deepEqual(counts, { first, reflected: first, hidden: 0, shown: first, gone: 0, elsewhere: 0 });
  assert.ok(first > 1000);
});
