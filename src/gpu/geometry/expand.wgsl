// basrelief's late expansion. `pieces.rs`, `encode.rs` and `poses.rs` describe the data layout.

@group(0) @binding(0) var basrelief_rows: texture_2d<u32>;

const basrelief_plain = 1u;
const basrelief_chunk = 2u;
const basrelief_wide = 4u;
const basrelief_layout_shift = 3u;
const basrelief_seam = 0x80000000u;
const basrelief_record_rows = 14u;
// Two rows of zeros.
const basrelief_zero = 5u;

struct BasreliefVertex {
    position: vec3f,
    direction: vec3f,
    along_column: vec3f,
    along_row: vec3f,
    height_scale: f32,
    uv: vec2f,
    lightmap_uv: vec2f,
    height_uv: vec2f,
    // The remaining fields are for basrelief's own shading, and may change.
    entry: vec4u,
    record: u32,
    cell: vec2f,
    on_polygon: vec3f,
    // In the piece's own space, relative to the point in the row `own_origin`.
    own_position: vec3f,
    own_origin: u32,
}

fn basrelief_row(row: u32) -> vec4u {
    return textureLoad(basrelief_rows, vec2u(row % 2048u, row / 2048u), 0);
}

fn basrelief_floats(row: u32) -> vec4f {
    return bitcast<vec4f>(basrelief_row(row));
}

// The fixed-point position at `row` minus that at `origin_row`. Each takes two rows.
fn basrelief_relative(row: u32, origin_row: u32) -> vec3f {
    let point = basrelief_row(row + 1u).xyz;
    let origin = basrelief_row(origin_row + 1u).xyz;
    let low = bitcast<vec3i>(point - origin);
    // The low word is treated as signed, so that a short distance has a zero high word and no cancellation.
    let carry = vec3u(low < vec3i(0)) - vec3u(point < origin);
    let high = bitcast<vec3i>(basrelief_row(row).xyz - basrelief_row(origin_row).xyz + carry);
    return vec3f(high) * 256.0 + vec3f(low) * (1.0 / 16777216.0);
}

fn basrelief_word(row: vec4u, number: u32) -> u32 {
    let pair = select(row.xy, row.zw, (number & 2u) != 0u);
    return select(pair.x, pair.y, (number & 1u) != 0u);
}

fn basrelief_coordinates(row: u32, cell: vec2f) -> vec2f {
    let point = vec3f(cell, 1.0);
    return vec2f(dot(basrelief_floats(row).xyz, point), dot(basrelief_floats(row + 1u).xyz, point));
}

// All kinds of vertex take the same branch-free path, so a seam's vertex is bit-equal to the vertex that it refers to.
fn basrelief_expand(vertex_index: u32, instance_index: u32) -> BasreliefVertex {
    let entry = basrelief_row(select(instance_index, vertex_index / 32u, instance_index == 0u));
    let is_seam = entry.x >= basrelief_seam;
    let own_record = entry.x & ~basrelief_seam;
    let own_number = vertex_index - entry.z;
    let named = basrelief_row(own_record + select(0u, basrelief_record_rows + own_number, is_seam));
    let source = select(own_record, named.x, is_seam);
    let number = select(own_number, named.y, is_seam);

    let head = basrelief_row(source);
    let is_plain = (head.x & basrelief_plain) != 0u;
    let is_chunk = (head.x & basrelief_chunk) != 0u;
    let is_patch = !(is_plain | is_chunk);
    let is_lattice = number < head.y;
    let at =
        head.z + select((head.y + 3u) / 4u + (number - head.y) * select(2u, 1u, is_patch), number / 4u, is_lattice);
    let stored = basrelief_row(at);
    let floats = bitcast<vec4f>(stored);

    let column = basrelief_floats(source + 3u);
    let row = basrelief_floats(source + 4u);
    let direction = basrelief_floats(source + 5u);
    let word = basrelief_word(stored, number);
    let bits = head.x >> basrelief_layout_shift;
    let on_patch = select(floats.xy, vec2f(vec2u(word, word >> bits) & vec2u((1u << bits) - 1u)), is_lattice);
    let rise = select(floats.z * row.w, f32(word >> (2u * bits)) * column.w, is_lattice);
    let bend = basrelief_floats(source + 6u).xyz * on_patch.x + basrelief_floats(source + 7u).xyz * on_patch.y;
    let lift = direction.xyz * rise + bend * (direction.w + rise);

    let pose = entry.y;
    let anchor =
        basrelief_relative(select(select(source + 1u, at, is_plain), pose, is_chunk), select(pose, 0u, is_chunk));
    let displaced = anchor + column.xyz * on_patch.x + row.xyz * on_patch.y + lift;
    let own_position = select(select(anchor, floats.xyz, is_chunk), displaced, is_patch);
    let axes =
        mat3x3f(basrelief_floats(pose + 2u).xyz, basrelief_floats(pose + 3u).xyz, basrelief_floats(pose + 4u).xyz);
    let shift = select(vec3f(0.0), anchor, is_chunk);

    let second = basrelief_row(at + 1u);
    let record = own_record + select(0u, second.x, is_chunk);
    let cell =
        select(select(vec2f(floats.w, bitcast<f32>(second.w)), on_patch, is_patch), bitcast<vec2f>(named.zw), is_seam);
    let lowest = basrelief_floats(record + 5u);
    let turn = basrelief_floats(record + 6u);
    let up = lowest.xyz + turn.xyz * cell.x + basrelief_floats(record + 7u).xyz * cell.y;
    // A plain piece may be scaled non-uniformly, so its direction is transformed as a normal.
    let normal = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * up;
    let own_origin = select(pose, basrelief_zero, is_chunk);
    return BasreliefVertex(
        axes * own_position + shift,
        select(up, normalize(normal) * length(up), pose != 0u),
        axes * basrelief_floats(record + 3u).xyz,
        axes * basrelief_floats(record + 4u).xyz,
        turn.w,
        basrelief_coordinates(record + 8u, cell),
        basrelief_coordinates(record + 10u, cell),
        basrelief_coordinates(record + 12u, cell),
        entry,
        record,
        cell,
        axes * (basrelief_relative(record + 1u, own_origin) - lowest.xyz * lowest.w) + shift,
        own_position,
        own_origin,
    );
}

// The unit shading normal where the surface rises by `slope.x` per column and by `slope.y` per row.
fn basrelief_normal(direction: vec3f, along_column: vec3f, along_row: vec3f, slope: vec2f) -> vec3f {
    let up = normalize(direction);
    let across = cross(along_row, up);
    return normalize(up - (across * slope.x + cross(up, along_column) * slope.y) / dot(along_column, across));
}
