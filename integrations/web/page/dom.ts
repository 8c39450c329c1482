/** DOM and number formatting helpers. Text is only set as `textContent`, so a file name cannot inject markup. */

export function byId<T extends HTMLElement>(id: string, kind: new () => T): T {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} with the id ${id}`);
}

export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML">> = {},
  ...children: Node[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function rounded(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: Math.abs(value) < 10 ? 2 : 3 });
}
