/** The canvas, with its camera, light and display modes. It is redrawn only when something changes. */

import {
  DirectionalLight,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  NeutralToneMapping,
  PerspectiveCamera,
  PlaneGeometry,
  Scene,
  ShadowMaterial,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import { type Stage, stageOf } from "../src/three/index.js";
import { type Exhibit, SHOWN_SIZE } from "./exhibit.js";
import type { Settings } from "./work.js";

/** `"split"` has the plain model in the left half. */
export type Showing = "relief" | "split" | "plain";

const KEY_TURN = Math.PI / 24;
/** In pixels. */
const KEY_PAN = 40;
const KEY_ZOOM = 0.85;

export class Viewport {
  readonly stage: Stage;
  showing: Showing = "relief";
  hasWireframe: boolean = false;
  /** When the camera last moved. */
  movedAt: number = 0;
  /** Called after each draw, once the stage has processed it. */
  onDrawn: (() => void) | undefined;

  readonly #renderer: WebGLRenderer;
  readonly #scene: Scene = new Scene();
  readonly #camera: PerspectiveCamera = new PerspectiveCamera(35, 1, 0.02, 60);
  readonly #controls: OrbitControls;
  readonly #sun: DirectionalLight = sun();
  readonly #floor: Mesh = new Mesh(new PlaneGeometry(30, 30), new ShadowMaterial({ opacity: 0.28 }));
  readonly #lines = new MeshBasicMaterial({ color: 0x05080c, wireframe: true, transparent: true, opacity: 0.35 });
  #exhibit: Exhibit | undefined;
  #isDue: boolean = false;

  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new WebGLRenderer({ canvas, alpha: true, antialias: true });
    [this.#renderer.toneMapping, this.#renderer.autoClear] = [NeutralToneMapping, false];
    [this.#renderer.shadowMap.enabled, this.#renderer.shadowMap.autoUpdate] = [true, false];
    this.#floor.rotateX(-Math.PI / 2).receiveShadow = true;
    this.#scene.add(new HemisphereLight(0xdfe9ff, 0x6b6258, 1.3), this.#sun, this.#floor);
    this.stage = Object.assign(stageOf(this.#scene), { limitDepth: true });
    this.stage.addEventListener("change", () => this.redraw());

    this.#controls = new OrbitControls(this.#camera, canvas);
    [this.#controls.minDistance, this.#controls.maxDistance, this.#controls.zoomToCursor] = [0.1, 25, true];
    this.#controls.addEventListener("change", () => {
      this.movedAt = performance.now();
      this.redraw();
    });
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** Whether no redraw is due and the relief is fully refined. */
  get isSettled(): boolean {
    return !this.#isDue && this.stage.isSettled;
  }

  /** Takes ownership of the exhibit, and disposes of the previous one. */
  show(exhibit: Exhibit): void {
    this.#exhibit?.dispose();
    this.#exhibit = exhibit;
    this.#scene.add(exhibit.withRelief, exhibit.plain);
  }

  apply(settings: Settings): void {
    this.stage.pixelError = settings.pixelError;
    this.#floor.position.y = -(this.#exhibit?.bottom(settings) ?? 0);
    this.redraw();
  }

  /** Frames the whole shape and lights it from the side. A flat shape is seen from above, with a low sun. */
  resetCamera(): void {
    const size = new Vector3(...(this.#exhibit?.model.size ?? [1, 1, 1]));
    const longest = Math.max(size.x, size.y, size.z) || 1;
    const { clientWidth, clientHeight } = this.#renderer.domElement;
    const halfAngle = Math.atan(Math.tan((this.#camera.fov * Math.PI) / 360) * Math.min(1, clientWidth / clientHeight));
    const distance = (0.5 * SHOWN_SIZE * (size.length() / longest || 1)) / Math.sin(halfAngle);
    const isFlat = size.y < 0.3 * Math.min(size.x, size.z);
    this.#camera.position.set(0.62, isFlat ? 0.6 : 0.36, 1).setLength(distance);
    this.#sun.position.set(-2.4, isFlat ? 1.7 : 3.6, isFlat ? 1 : 2.2);
    this.#controls.target.set(0, isFlat ? -0.1 * SHOWN_SIZE : 0, 0);
    this.#controls.update();
    this.redraw();
  }

  redraw(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw();
      queueMicrotask(() => this.onDrawn?.());
    });
  }

  #draw(): void {
    const [renderer, { clientWidth: width, clientHeight: height }] = [this.#renderer, this.#renderer.domElement];
    const ratio = Math.min(devicePixelRatio, 2);
    if (width * height === 0) return;
    if (!renderer.getSize(new Vector2()).equals(new Vector2(width, height)) || renderer.getPixelRatio() !== ratio) {
      renderer.setDrawingBufferSize(width, height, ratio);
      this.#camera.aspect = width / height;
      this.#camera.updateProjectionMatrix();
    }
    renderer.setScissorTest(false);
    renderer.clear();
    renderer.setScissorTest(true);
    const border = { relief: 0, split: Math.round(width / 2), plain: width }[this.showing];
    this.#drawSide(false, 0, border, height);
    this.#drawSide(true, border, width, height);
  }

  #drawSide(hasRelief: boolean, left: number, right: number, height: number): void {
    const [renderer, scene, exhibit] = [this.#renderer, this.#scene, this.#exhibit];
    if (left === right || !exhibit) return;
    [exhibit.withRelief.visible, exhibit.plain.visible] = [hasRelief, !hasRelief];
    renderer.setScissor(left, 0, right - left, height);
    renderer.shadowMap.needsUpdate = true;
    renderer.render(scene, this.#camera);
    if (this.hasWireframe) {
      [scene.overrideMaterial, this.#floor.visible] = [this.#lines, false];
      renderer.render(scene, this.#camera);
      [scene.overrideMaterial, this.#floor.visible] = [null, true];
    }
    // The stage would release the relief of a hidden mesh.
    exhibit.withRelief.visible = true;
  }

  #onKey(event: KeyboardEvent): void {
    const controls = this.#controls;
    const step = (across: number, up: number): void => {
      if (event.shiftKey) {
        controls.pan(KEY_PAN * across, KEY_PAN * up);
      } else {
        controls.rotateLeft(KEY_TURN * across);
        controls.rotateUp(KEY_TURN * up);
      }
    };
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: () => step(1, 0),
      ArrowRight: () => step(-1, 0),
      ArrowUp: () => step(0, 1),
      ArrowDown: () => step(0, -1),
      "+": () => controls.dollyIn(KEY_ZOOM),
      "=": () => controls.dollyIn(KEY_ZOOM),
      "-": () => controls.dollyOut(KEY_ZOOM),
      Home: () => this.resetCamera(),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (action) event.preventDefault();
    action?.();
  }
}

function sun(): DirectionalLight {
  const [light, reach] = [new DirectionalLight(0xfff1dd, 2.8), SHOWN_SIZE];
  light.castShadow = true;
  light.shadow.mapSize.setScalar(2048);
  [light.shadow.normalBias, light.shadow.radius] = [0.004, 2.5];
  Object.assign(light.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, near: 1, far: 14 });
  return light;
}
