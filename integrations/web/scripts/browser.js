// @ts-check
/** A headless Chromium, for the tests and the benchmark. */

import { existsSync } from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

/** @returns {Promise<import("playwright-core").Browser>} the one that `CHROMIUM` names, or else one on the path */
export function launch() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"].flatMap((it) =>
    folders.map((at) => path.join(at, it)),
  );
  const executablePath = process.env.CHROMIUM ?? found.find((it) => existsSync(it));
  if (!executablePath) throw new Error("chromium: it is not on the path; install it, or name it in CHROMIUM");
  // WebGL without a graphics card.
  return chromium.launch({
    executablePath,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
}
