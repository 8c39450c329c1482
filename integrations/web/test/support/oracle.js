/** Brute force, for Node and for pages. It shares no code with the package. A triangle is three arrays of three numbers. */

export const minus = (a, b) => a.map((it, axis) => it - b[axis]);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** Hills with fine detail, which repeat. Values are from 0 to 65535. */
export function hills(width, height) {
  const samples = new Uint16Array(width * height).map((_, at) => {
    const [u, v] = [(2 * Math.PI * (at % width)) / width, (2 * Math.PI * Math.floor(at / width)) / height];
    return (
      32768 + 20000 * Math.sin(u + 1) * Math.cos(2 * v + 0.5) + 9000 * Math.sin(5 * u + 3 * v) + 3000 * Math.sin(11 * v)
    );
  });
  return { width, height, samples };
}

export function trianglesOf(positions, indices, move = (it) => it) {
  const corner = (at) => move([0, 1, 2].map((axis) => positions[3 * indices[at] + axis]));
  const all = Array.from({ length: indices.length / 3 }, (_, at) => 3 * at);
  return all.filter((at) => indices[at] !== indices[at + 1]).map((at) => [corner(at), corner(at + 1), corner(at + 2)]);
}

/** The edges that are not cancelled by one that runs back between bit-equal positions. */
export function openEdges(triangles) {
  const open = new Map();
  for (const corners of triangles) {
    corners.forEach((from, at) => {
      const to = corners[(at + 1) % 3];
      const [key, back] = [`${from} ${to}`, open.get(`${to} ${from}`)];
      if (`${from}` === `${to}`) return;
      if (back?.length) back.pop();
      else open.set(key, [...(open.get(key) ?? []), [from, to]]);
    });
  }
  return [...open.values()].flat();
}

export const volumeOf = (triangles) => triangles.reduce((sum, [a, b, c]) => sum + dot(a, cross(b, c)) / 6, 0);

export function boundsOf(triangles) {
  const [low, high] = [
    [Infinity, Infinity, Infinity],
    [-Infinity, -Infinity, -Infinity],
  ];
  for (const point of triangles.flat()) {
    point.forEach((it, axis) => ([low[axis], high[axis]] = [Math.min(low[axis], it), Math.max(high[axis], it)]));
  }
  return { low, high, size: minus(high, low) };
}

/** The highest surface over each point of a grid, or NaN. `toGrid` gives a corner's column, row and height. */
export function surfaceOver(triangles, width, height, toGrid) {
  const found = new Float64Array(width * height).fill(NaN);
  for (const [a, b, c] of triangles.map((corners) => corners.map(toGrid))) {
    const area = (p, q, x, y) => (q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]);
    const whole = area(a, b, c[0], c[1]);
    if (Math.abs(whole) < 1e-7) continue;
    const span = (axis, size) => [
      Math.max(0, Math.ceil(Math.min(a[axis], b[axis], c[axis]) - 1e-3)),
      Math.min(size - 1, Math.floor(Math.max(a[axis], b[axis], c[axis]) + 1e-3)),
    ];
    const [[left, right], [top, bottom]] = [span(0, width), span(1, height)];
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const weights = [area(b, c, x, y) / whole, area(c, a, x, y) / whole, area(a, b, x, y) / whole];
        const level = dot(weights, [a[2], b[2], c[2]]);
        if (Math.min(...weights) > -1e-4 && !(found[y * width + x] > level)) found[y * width + x] = level;
      }
    }
  }
  return found;
}

/** NaN if any of them is. */
export const worstOf = (values) => values.reduce((worst, it) => Math.max(worst, Math.abs(it)), 0);
