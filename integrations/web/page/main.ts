/** Connects the controls to the studio and the viewport. */

import { byId, count } from "./dom.js";
import { listenForFiles } from "./dropping.js";
import { clearMessage, tell, tellError } from "./notices.js";
import { OWN_FILE, lists, printSize, projecting, readSettings } from "./panel.js";
import { watchRefining } from "./refining.js";
import { save } from "./saving.js";
import { Studio } from "./studio.js";
import { type Showing, Viewport } from "./viewport.js";

function start(viewport: Viewport): void {
  const studio = new Studio(viewport);
  const choosing = [
    [lists.shape, (name: string) => studio.chooseShape(name)],
    [lists.heights, (name: string) => studio.chooseHeights(name)],
    [lists.colors, (name: string) => studio.chooseColors(name)],
  ] as const;
  for (const [list, choose] of choosing) {
    list.addEventListener("change", () => {
      if (list.value !== OWN_FILE) choose(list.value);
    });
  }
  projecting.addEventListener("change", () => studio.project(projecting.checked));
  listenForFiles((files, slot) => studio.take(files, slot));
  byId("settings", HTMLElement).addEventListener("input", () => studio.adjust());
  connectView(viewport, studio);
  connectDownloads(studio);
  void watchRefining(viewport, studio);
}

function connectView(viewport: Viewport, studio: Studio): void {
  const [frame, toolbar] = [byId("view", HTMLElement), byId("toolbar", HTMLFormElement)];
  toolbar.addEventListener("input", () => {
    const values = new FormData(toolbar);
    frame.dataset.showing = viewport.showing = values.get("showing") as Showing;
    viewport.hasWireframe = values.has("wireframe");
    viewport.redraw();
  });
  byId("reset", HTMLButtonElement).addEventListener("click", () => viewport.resetCamera());
  viewport.stage.addEventListener("error", ({ error }) => tellError(error));
  viewport.onDrawn = () => {
    const [plain, { triangleCount, error }] = [studio.exhibit?.plainTriangles ?? 0, viewport.stage];
    const [isPlain, isSettled] = [
      viewport.showing === "plain" || !studio.exhibit?.hasRelief,
      viewport.isSettled && !studio.isBusy,
    ];
    byId("triangles", HTMLElement).textContent = count(isPlain ? plain : triangleCount);
    const within = isSettled ? `within ${error.toFixed(1)} px` : "refining…";
    byId("detail", HTMLElement).textContent = isPlain ? "in the plain model" : `from ${count(plain)} · ${within}`;
    frame.ariaBusy = String(!isSettled);
  };
}

function connectDownloads(studio: Studio): void {
  for (const format of ["glb", "stl"] as const) {
    const button = byId(format, HTMLButtonElement);
    button.addEventListener("click", () => {
      if (!studio.exhibit || button.ariaDisabled === "true" || (format === "stl" && !printSize.reportValidity()))
        return;
      // The `disabled` attribute would make the button lose keyboard focus.
      button.ariaDisabled = "true";
      clearMessage();
      save(studio.exhibit, readSettings(), format, printSize.valueAsNumber)
        .catch((error: unknown) => tellError(error))
        .finally(() => (button.ariaDisabled = null));
    });
  }
}

function openViewport(): Viewport | undefined {
  try {
    return new Viewport(byId("picture", HTMLCanvasElement));
  } catch {
    tell("error", ["WebGL 2: this browser does not offer it; turn on graphics acceleration, or use another browser"]);
    return undefined;
  }
}

const viewport = openViewport();
if (viewport) start(viewport);
