/** A form for an ambiguous height map. It offers the choices of the flags that the error message names. */

import { BasreliefError } from "../src/error.js";
import { create } from "./dom.js";
import type { Choices } from "./files/types.js";

const WAYS: readonly (readonly [string, Choices])[] = [
  ["Brightness", { channel: "luma" }],
  ["Red channel", { channel: "r" }],
  ["Green channel", { channel: "g" }],
  ["Blue channel", { channel: "b" }],
  ["Alpha channel", { channel: "a" }],
  ["Terrain-RGB tile", { encoding: "terrain-rgb" }],
  ["Terrarium tile", { encoding: "terrarium" }],
];
const RAW_WAYS: readonly (readonly [string, Choices])[] = [
  ["16 bits (r16)", { encoding: "r16" }],
  ["16 bits, big-endian (r16be)", { encoding: "r16be" }],
  ["8 bits (r8)", { encoding: "r8" }],
  ["Floats (r32)", { encoding: "r32" }],
  ["Floats, big-endian (r32be)", { encoding: "r32be" }],
];

/** Returns undefined if no choice would fix the error. */
export function remedyFor(error: unknown, retry: (choices: Choices) => void): HTMLElement | undefined {
  if (!(error instanceof BasreliefError && /--(channel|encoding|raw-size)/.test(error.remedy))) return undefined;
  const isRaw = !/--channel|leave out --encoding/.test(error.remedy);
  const ways = isRaw ? RAW_WAYS : WAYS;
  const list = create("select", { ariaLabel: "Read it as" }, ...ways.map(([name]) => new Option(name)));
  const size = create("input", {
    ariaLabel: "Size",
    placeholder: "1025x513",
    pattern: String.raw`\s*\d+\s*[xX]\s*\d+\s*`,
  });
  const onsubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const [width, height] = size.value.split(/x/i).map(Number);
    retry({ ...ways[list.selectedIndex]?.[1], rawSize: width && height ? [width, height] : undefined });
  };
  return create("form", { onsubmit }, list, ...(isRaw ? [size] : []), create("button", { textContent: "Read again" }));
}
