/** A server and a browser for one file of tests, and a page for each test that must not complain. */

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";

import { launch } from "../../scripts/browser.js";

export const WEB = path.resolve(import.meta.dirname, "../..");
export const ON_LOOPBACK = { host: "127.0.0.1", port: 0 };

const browser = await launch();
after(() => browser.close());

/** `body` gets the open page. Anything that it logs as an error, or fetches from elsewhere, fails the test. */
export function inPage(name, url, body, { expected = /^$/, ...options } = {}) {
  return test(name, { timeout: 240_000 }, async () => {
    const context = await browser.newContext({ viewport: { width: 860, height: 520 }, ...options });
    const [page, complaints] = [await context.newPage(), []];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => {
      // The software renderer remarks on its own speed.
      if (/error|warning/.test(message.type()) && !/GPU stall|GL Driver Message.*Performance/.test(message.text()))
        complaints.push(message.text());
    });
    await context.route(
      (it) => it.origin !== new URL(url).origin,
      (route) => {
        complaints.push(`fetched ${route.request().url()}`);
        return route.abort();
      },
    );
    try {
      await page.goto(url);
      await body(page);
      assert.equal(await page.evaluate(() => crossOriginIsolated), false);
      assert.deepEqual(
        complaints.filter((it) => !expected.test(it)),
        [],
      );
    } finally {
      await context.close();
    }
  });
}

export function assertNear(actual, expected, margin) {
  const [all, wanted] = [[actual].flat(), [expected].flat()];
  assert.ok(
    all.length === wanted.length && all.every((it, at) => Math.abs(it - wanted[at]) <= margin),
    `${all} is not ${wanted} ± ${margin}`,
  );
}
