/** Files in and out, written from their specifications. */

import { crc32, deflateSync } from "node:zlib";

import { trianglesOf } from "./oracle.js";

/** `samples` has 1, 3 or 4 bands, of bytes or of 16-bit words. */
export function png({ width, height, samples }) {
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer).swap32();
  const [size, bands] = [samples.BYTES_PER_ELEMENT, samples.length / (width * height)];
  const bytes = Buffer.from(samples.slice().buffer);
  const [levels, stride] = [size === 2 ? bytes.swap16() : bytes, width * bands * size];
  const rows = Array.from({ length: height }, (_, row) => [
    Buffer.of(0),
    levels.subarray(row * stride, (row + 1) * stride),
  ]);
  return Buffer.concat([
    Buffer.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a),
    chunk(
      "IHDR",
      Buffer.concat([word(width), word(height), Buffer.of(8 * size, { 1: 0, 3: 2, 4: 6 }[bands], 0, 0, 0)]),
    ),
    chunk("IDAT", deflateSync(Buffer.concat(rows.flat()))),
    chunk("IEND", Buffer.of()),
  ]);
}

export function readStl(bytes) {
  const point = (at) => [0, 4, 8].map((offset) => bytes.readFloatLE(at + offset) + 0);
  return Array.from({ length: bytes.readUInt32LE(80) }, (_, face) =>
    [12, 24, 36].map((at) => point(84 + 50 * face + at)),
  );
}

export function asciiStl(triangles) {
  const facet = (corners) =>
    `facet normal 0 0 0\nouter loop\n${corners.map((it) => `vertex ${it.join(" ")}\n`).join("")}endloop\nendfacet\n`;
  return Buffer.from(`solid part\n${triangles.map(facet).join("")}endsolid part\n`);
}

export function readGlb(bytes) {
  const length = bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, 20 + length));
  const read = (index, width) => {
    const { bufferView, byteOffset = 0, componentType, count } = json.accessors[index];
    const start = 28 + length + (json.bufferViews[bufferView].byteOffset ?? 0) + byteOffset;
    const Numbers = { 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array }[componentType];
    return new Numbers(
      Uint8Array.from(bytes.subarray(start, start + count * width * Numbers.BYTES_PER_ELEMENT)).buffer,
    );
  };
  const primitives = json.meshes.flatMap((mesh) => mesh.primitives);
  return {
    json,
    triangles: primitives.flatMap((it) => trianglesOf(read(it.attributes.POSITION, 3), read(it.indices, 1))),
  };
}
