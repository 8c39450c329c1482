/** Files from the network. */

import { fail } from "./error.js";

/** A URL as the subject of an error. A data URL is shortened, since it could be megabytes long. */
export function nameOf(url: string | URL): string {
  return String(url).replace(/^(data:[^,]*),.*/s, "$1");
}

export async function download(url: string | URL, signal?: AbortSignal): Promise<ArrayBuffer> {
  let reason: string;
  try {
    const response = await fetch(url, { signal: signal ?? null });
    // Development servers answer a wrong path with their front page.
    const isPage = response.headers.get("content-type")?.startsWith("text/html") === true;
    if (response.ok && !isPage) return await response.arrayBuffer();
    reason = response.ok ? "the server sent a web page" : `the server answered ${response.status}`;
  } catch (error) {
    signal?.throwIfAborted();
    reason = error instanceof Error ? error.message : String(error);
  }
  fail("Io", nameOf(url), `it cannot be fetched (${reason})`, "check the URL, and that its server allows this page");
}

/** A function that fetches and compiles a module when it is first called, or again after a failure. */
export function lazyModule(url: URL): () => Promise<WebAssembly.Module> {
  let module: Promise<WebAssembly.Module> | undefined;
  return () =>
    (module ??= download(url)
      .then((bytes) => WebAssembly.compile(bytes))
      .catch((error: unknown) => {
        module = undefined;
        throw error;
      }));
}
