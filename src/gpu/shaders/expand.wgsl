// basrelief's late expansion. `records.rs`, `fans.rs` and `runs.rs` describe what it reads.

// One buffer, as words and as rows of four.
@group(0) @binding(0) var<storage, read> basrelief_words: array<u32>;
@group(0) @binding(1) var<storage, read> basrelief_rows: array<vec4u>;

const basrelief_plain = 1u;
const basrelief_seam = 2u;
const basrelief_flipped = 4u;
const basrelief_wide = 8u;
const basrelief_chunk = 16u;
const basrelief_layout_shift = 5u;
const basrelief_posed = 0x80000000u;

struct BasreliefVertex {
    position: vec3f,
    direction: vec3f,
    along_column: vec3f,
    along_row: vec3f,
    height_scale: f32,
    uv: vec2f,
    lightmap_uv: vec2f,
    height_uv: vec2f,
    // These four are for basrelief's own shading, and may change.
    record: u32,
    level: u32,
    cell: vec2f,
    on_polygon: vec3f,
}

fn basrelief_floats(row: u32) -> vec4f {
    return bitcast<vec4f>(basrelief_rows[row]);
}

// The fixed-point position in two rows, less that in two others. The frame's origin is in the first two.
fn basrelief_relative(row: u32, origin_row: u32) -> vec3f {
    let point = basrelief_rows[row + 1u].xyz;
    let origin = basrelief_rows[origin_row + 1u].xyz;
    let low = bitcast<vec3i>(point - origin);
    // The low word counts as signed, so that a short distance has no high word to cancel against.
    let carry = vec3u(low < vec3i(0)) - vec3u(point < origin);
    let high = bitcast<vec3i>(basrelief_rows[row].xyz - basrelief_rows[origin_row].xyz + carry);
    return vec3f(high) * 256.0 + vec3f(low) * (1.0 / 16777216.0);
}

// The number of the vertex at one corner of a triangle.
fn basrelief_index(head: vec4u, triangle_number: u32, corner: u32) -> u32 {
    let header = head.z + triangle_number / 32u * 2u;
    let own = triangle_number % 32u;
    let opened = basrelief_words[header + 1u] & (0xffffffffu >> (31u - own));
    let is_last = (corner == 2u) != ((head.x & basrelief_flipped) != 0u);
    let within = select(own + u32(is_last) + 1u, firstLeadingBit(opened), corner == 0u);
    let place = basrelief_words[header] + 2u * countOneBits(opened) + within - 2u;
    let narrow = u32((head.x & basrelief_wide) == 0u);
    let word = basrelief_words[head.z + (place >> narrow)];
    return (word >> ((place & narrow) * 16u)) & (0xffffffffu >> (narrow * 16u));
}

struct BasreliefPoint {
    position: vec3f,
    cell: vec2f,
    // The record with its chart.
    record: u32,
}

// A vertex of a plain polygon, a patch or a chunk. Seams come through this same call, so they get the very same bits.
fn basrelief_point(record: u32, number: u32, origin_row: u32) -> BasreliefPoint {
    let head = basrelief_rows[record];
    if (head.x & basrelief_chunk) != 0u {
        let at = head.w + 6u * number;
        let position = bitcast<vec3f>(vec3u(basrelief_words[at], basrelief_words[at + 1u], basrelief_words[at + 2u]));
        let cell = bitcast<vec2f>(vec2u(basrelief_words[at + 3u], basrelief_words[at + 4u]));
        return BasreliefPoint(position, cell, record + basrelief_words[at + 5u]);
    }
    if (head.x & basrelief_plain) != 0u {
        let corner = head.w / 4u + 2u * number;
        let cell = vec2f(basrelief_floats(corner).w, basrelief_floats(corner + 1u).w);
        return BasreliefPoint(basrelief_relative(corner, origin_row), cell, record);
    }
    let column = basrelief_floats(record + 3u);
    let row = basrelief_floats(record + 4u);
    let direction = basrelief_floats(record + 5u);
    let lattice_count = basrelief_rows[record + 1u].w;
    var cell: vec2f;
    var rise: f32;
    if number < lattice_count {
        let word = basrelief_words[head.w + number];
        let bits = head.x >> basrelief_layout_shift;
        cell = vec2f(vec2u(word, word >> bits) & vec2u((1u << bits) - 1u));
        rise = f32(word >> (2u * bits)) * column.w;
    } else {
        let at = head.w + lattice_count + 3u * (number - lattice_count);
        cell = bitcast<vec2f>(vec2u(basrelief_words[at], basrelief_words[at + 1u]));
        rise = bitcast<f32>(basrelief_words[at + 2u]) * row.w;
    }
    let bend = basrelief_floats(record + 6u).xyz * cell.x + basrelief_floats(record + 7u).xyz * cell.y;
    let lift = direction.xyz * rise + bend * (direction.w + rise);
    let position = basrelief_relative(record + 1u, origin_row) + column.xyz * cell.x + row.xyz * cell.y + lift;
    return BasreliefPoint(position, cell, record);
}

fn basrelief_coordinates(row: u32, cell: vec2f) -> vec2f {
    let point = vec3f(cell, 1.0);
    return vec2f(dot(basrelief_floats(row).xyz, point), dot(basrelief_floats(row + 1u).xyz, point));
}

fn basrelief_expand(vertex_index: u32, instance_index: u32) -> BasreliefVertex {
    var record = basrelief_words[2u * instance_index];
    var pose = 0u;
    var origin_row = 0u;
    if record >= basrelief_posed {
        pose = instance_index / 2u + (record - basrelief_posed);
        record = basrelief_rows[pose].x;
        origin_row = pose + 1u;
    }
    let run = basrelief_words[2u * instance_index + 1u];
    let head = basrelief_rows[record];
    // Past the end of its piece, a run's triangles have one vertex three times.
    let triangle_number = (run & 0x3ffffffu) + vertex_index / 3u;
    let corner = select(0u, vertex_index % 3u, triangle_number < head.y);
    let number = basrelief_index(head, min(triangle_number, head.y - 1u), corner);

    let is_seam = (head.x & basrelief_seam) != 0u;
    var named = vec4u(record, number, 0u, 0u);
    if is_seam {
        named = basrelief_rows[head.w / 4u + number];
    }
    let point = basrelief_point(named.x, named.y, origin_row);
    record = select(point.record, record, is_seam);
    let cell = select(point.cell, bitcast<vec2f>(named.zw), is_seam);
    let turn = basrelief_floats(record + 6u);
    let lowest = basrelief_floats(record + 5u);
    var vertex = BasreliefVertex(
        point.position,
        lowest.xyz + turn.xyz * cell.x + basrelief_floats(record + 7u).xyz * cell.y,
        basrelief_floats(record + 3u).xyz,
        basrelief_floats(record + 4u).xyz,
        turn.w,
        basrelief_coordinates(record + 8u, cell),
        basrelief_coordinates(record + 10u, cell),
        basrelief_coordinates(record + 12u, cell),
        record,
        run >> 26u,
        cell,
        basrelief_relative(record + 1u, origin_row) - lowest.xyz * lowest.w,
    );
    if pose != 0u {
        let axes = mat3x3f(basrelief_floats(pose + 5u).xyz, basrelief_floats(pose + 6u).xyz, basrelief_floats(pose + 7u).xyz);
        let shift = basrelief_relative(pose + 3u, 0u);
        // A plain piece may be stretched, and its direction is a normal.
        let normal = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * vertex.direction;
        vertex.position = axes * vertex.position + shift;
        vertex.on_polygon = axes * vertex.on_polygon + shift;
        vertex.direction = normalize(normal) * length(vertex.direction);
        vertex.along_column = axes * vertex.along_column;
        vertex.along_row = axes * vertex.along_row;
    }
    return vertex;
}

// The unit shading normal where the surface rises by `slope` from one column, and from one row, to the next.
fn basrelief_normal(direction: vec3f, along_column: vec3f, along_row: vec3f, slope: vec2f) -> vec3f {
    let up = normalize(direction);
    let across = cross(along_row, up);
    return normalize(up - (across * slope.x + cross(up, along_column) * slope.y) / dot(along_column, across));
}
