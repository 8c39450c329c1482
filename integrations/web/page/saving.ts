/** Downloads. */

import { runJob } from "../src/workers/jobs.js";
import { count, create, rounded } from "./dom.js";
import type { Exhibit } from "./exhibit.js";
import { fileProgram } from "./files/program.js";
import type { Format } from "./files/types.js";
import { tell, withProgress } from "./notices.js";
import { type Settings, jobOf, lengthsOf } from "./work.js";

/** The thickness under the lowest point of a printed terrain. */
const BASE_MILLIMETRES = 3;
/** The lifetime of a download's URL. The browser starts saving long before it ends. */
const LINK_MS = 60_000;

/** `millimetres` is a print's longest side. */
export function save({ work, model }: Exhibit, settings: Settings, format: Format, millimetres: number): Promise<void> {
  const source = (work.model ?? work.heights).name;
  const name = `${source.replace(/\.[^.]*$/, "")}-relief.${format}`;
  const { longestSide, ...lengths } = lengthsOf(work, model.size, settings);
  const scale = format === "stl" ? millimetres / longestSide : 1;
  const all = { ...lengths, format, scale, repeat: settings.repeat, base: BASE_MILLIMETRES };
  return withProgress(`Making ${name}`, async (task) => {
    const { bytes, triangleCount, error, warnings } = await runJob(
      fileProgram,
      "save",
      [jobOf(work), all],
      source,
      task,
    );
    const href = URL.createObjectURL(new Blob([bytes], { type: format === "glb" ? "model/gltf-binary" : "model/stl" }));
    create("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), LINK_MS);
    const within = `${error.toPrecision(3)} ${format === "stl" ? "mm" : "units"}`;
    const summary = `${name}: ${count(triangleCount)} triangles, within ${within}, ${rounded(bytes.length / 1e6)} MB`;
    tell(warnings.length > 0 ? "warning" : "success", [summary, ...warnings]);
  });
}
