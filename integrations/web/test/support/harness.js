/** Serves `test/harness`, where the built package and the oracle are globals. */

import path from "node:path";
import { after } from "node:test";

import { createServer } from "vite";

import { ON_LOOPBACK, WEB, inPage } from "./session.js";

const server = await createServer({
  configFile: false,
  root: WEB,
  logLevel: "warn",
  // One that is found late would reload the page in the middle of a test.
  optimizeDeps: { noDiscovery: true },
  server: { ...ON_LOOPBACK, watch: null, fs: { allow: [path.resolve(WEB, "../..")] } },
});
await server.listen();
after(() => server.close());

/** `body` gets a function that runs another in the page. */
export function inHarness(name, body, options) {
  const url = `${server.resolvedUrls.local[0]}test/harness/index.html`;
  return inPage(name, url, (page) => body(page.evaluate.bind(page), page), options);
}
