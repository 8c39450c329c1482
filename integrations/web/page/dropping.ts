/** Receives the user's files, by drag and drop or from a slot's button. */

import { fail } from "../src/error.js";
import type { NamedBytes } from "./files/types.js";

export type Slot = "shape" | "heights" | "colors";

/** A module can address 4 GiB, and holds several copies of a file. */
const MOST_BYTES = 2 ** 30;

/** `slot` is the slot that the files were dropped on, if any. */
export function listenForFiles(take: (files: File[], slot: Slot | undefined) => void): void {
  const slotAt = (target: EventTarget | null): HTMLElement | null =>
    target instanceof Element ? target.closest<HTMLElement>("[data-slot]") : null;
  const slotOf = (target: EventTarget | null): Slot | undefined => slotAt(target)?.dataset.slot as Slot | undefined;
  const mark = (target: Element | null): void => {
    for (const marked of document.querySelectorAll(".receiving"))
      if (marked !== target) marked.classList.remove("receiving");
    target?.classList.add("receiving");
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    mark(slotAt(event.target) ?? document.querySelector("main"));
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) mark(null);
  });
  addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    mark(null);
    if (files.length === 0) return;
    event.preventDefault();
    take(files, slotOf(event.target));
  });
  for (const input of document.querySelectorAll<HTMLInputElement>("input[type=file]")) {
    slotAt(input)
      ?.querySelector("button")
      ?.addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      const files = [...(input.files ?? [])];
      // The same file can then be chosen again.
      input.value = "";
      if (files.length > 0) take(files, slotOf(input));
    });
  }
}

export function namesOf(files: readonly { readonly name: string }[]): string {
  return files.map((file) => file.name).join(", ");
}

export function readFiles(files: readonly File[]): Promise<NamedBytes[]> {
  const subject = namesOf(files);
  if (files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
    fail(
      "LimitExceeded",
      subject,
      "it is past the page's limit of 1 GiB",
      "cut it into parts, or use the command line",
    );
  }
  const read = async (file: File): Promise<NamedBytes> => {
    const unreadable = (): never =>
      fail("Io", file.name, "it is a folder, or cannot be read", "drop the files themselves");
    return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer().catch(unreadable)) };
  };
  return Promise.all(files.map(read));
}
