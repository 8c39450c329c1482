import * as basrelief from "basrelief";
import * as reliefs from "basrelief/three";
import * as THREE from "three";

import * as oracle from "../support/oracle.js";

/** A lit scene, with a camera that looks at the origin. */
class Rig {
  scene = new THREE.Scene();
  stage = reliefs.stageOf(this.scene);
  renderer = new THREE.WebGLRenderer();
  camera = new THREE.PerspectiveCamera(50, 4 / 3, 0.05, 100);
  sun = new THREE.DirectionalLight(0xffffff, 2.5);

  constructor(...eye) {
    this.renderer.setSize(320, 240);
    this.sun.position.set(-2, 2, 1.5);
    this.scene.add(this.sun, new THREE.AmbientLight(0xffffff, 0.3));
    this.look(...eye);
  }

  look(...eye) {
    this.camera.position.set(...eye);
    this.camera.lookAt(0, 0, 0);
  }

  add(geometry, material = new THREE.MeshStandardMaterial()) {
    return this.scene.add(new THREE.Mesh(geometry, material)).children.at(-1);
  }

  async settle() {
    this.renderer.render(this.scene, this.camera);
    do await new Promise((resolve) => setTimeout(resolve, 5));
    while (!this.stage.isSettled);
    this.scene.updateMatrixWorld();
  }

  pixels() {
    const [gl, pixels] = [this.renderer.getContext(), new Uint8Array(4 * 320 * 240)];
    this.renderer.render(this.scene, this.camera);
    gl.readPixels(0, 0, 320, 240, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  }

  /** The mean difference of a channel between this picture and another. */
  differenceFrom(pixels) {
    return this.pixels().reduce((sum, it, at) => sum + Math.abs(it - pixels[at]), 0) / (3 * 320 * 240);
  }

  /** The triangles that draw a mesh's relief, in the world. */
  drawn(mesh) {
    return mesh.children
      .filter((child) => child.visible && child.geometry?.index)
      .flatMap(({ geometry: { attributes, index, drawRange }, matrixWorld }) => {
        const toWorld = (point) => new THREE.Vector3(...point).applyMatrix4(matrixWorld).toArray();
        return oracle.trianglesOf(attributes.position.array, index.array.subarray(0, drawRange.count), toWorld);
      });
  }

  /** The most pixels by which a sample in view is off, for relief on a plane of 2 × 2 that faces +Z. */
  pixelError(triangles, { width, height, samples }, depth) {
    const found = oracle.surfaceOver(triangles, width, height, ([x, y, z]) => [
      ((x + 1) * width - 1) / 2,
      ((1 - y) * height - 1) / 2,
      z,
    ]);
    this.camera.updateMatrixWorld();
    const errors = found.map((z, at) => {
      const [x, y] = [(2 * (at % width) + 1) / width - 1, 1 - (2 * Math.floor(at / width) + 1) / height];
      const [truth, ours] = [(samples[at] / 65535 - 0.5) * depth, z].map((it) =>
        new THREE.Vector3(x, y, it).project(this.camera),
      );
      const isSeen = Math.max(Math.abs(truth.x), Math.abs(truth.y), Math.abs(truth.z)) <= 1;
      return isSeen ? Math.hypot(160 * (truth.x - ours.x), 120 * (truth.y - ours.y)) : 0 * z;
    });
    return oracle.worstOf(errors);
  }
}

/** A geometry as a mesh of the package. */
const plainOf = ({ attributes: { position, normal, uv }, index }) => ({
  positions: position.array,
  normals: normal.array,
  uvs: uv.array.map((it, at) => (at % 2 ? 1 - it : it)),
  triangles: Uint32Array.from(index.array),
});

const viewOf = (camera, more) => {
  camera.updateMatrixWorld();
  return {
    viewMatrix: camera.matrixWorldInverse.elements,
    projectionMatrix: camera.projectionMatrix.elements,
    size: [320, 240],
    ...more,
  };
};

/** The kind and message of what a call throws. */
async function refusal(call) {
  try {
    await call();
  } catch (error) {
    return `${error.kind ?? error.name} ${error.message}`;
  }
  return "accepted";
}

Object.assign(window, basrelief, reliefs, oracle, { THREE, Rig, plainOf, viewOf, refusal });
