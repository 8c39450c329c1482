/** Messages and progress bars. */

import { byId, create } from "./dom.js";

const notices = byId("notices", HTMLElement);
let shown: HTMLElement | undefined;

/** Replaces the last message. `extra` is a form that offers the remedy. */
export function tell(tone: "error" | "warning" | "success", lines: readonly string[], extra?: HTMLElement): void {
  if (lines.length === 0) return;
  clearMessage();
  const close = create("button", { type: "button", textContent: "Close", onclick: clearMessage });
  const text = create("div", {}, ...lines.map((line) => create("p", { textContent: line })), ...(extra ? [extra] : []));
  shown = create("div", { className: `notice ${tone}`, role: tone === "error" ? "alert" : "status" }, text, close);
  notices.append(shown);
}

export function tellError(error: unknown, extra?: HTMLElement): void {
  tell("error", [error instanceof Error ? error.message : String(error)], extra);
}

export function clearMessage(): void {
  shown?.remove();
  shown = undefined;
}

export interface Task {
  readonly signal: AbortSignal;
  readonly onProgress: (share: number) => void;
}

/** Shows a progress bar while `work` runs. The button or Escape cancels it, and cancellation is not an error. */
export async function withProgress(label: string, work: (task: Task) => Promise<void>): Promise<void> {
  const [cancelling, ending] = [new AbortController(), new AbortController()];
  const [bar, cancel] = [create("progress", { max: 1, ariaLabel: label }), () => cancelling.abort()];
  const button = create("button", { type: "button", textContent: "Cancel", onclick: cancel });
  const row = create(
    "div",
    { className: "notice task" },
    create("div", {}, create("p", { textContent: label }), bar),
    button,
  );
  const onKey = (event: KeyboardEvent): void => {
    if (event.key === "Escape") cancel();
  };
  addEventListener("keydown", onKey, { signal: ending.signal });
  notices.append(row);
  try {
    await work({ signal: cancelling.signal, onProgress: (share) => (bar.value = share) });
  } catch (error) {
    if (!cancelling.signal.aborted) throw error;
  } finally {
    ending.abort();
    row.remove();
  }
}
