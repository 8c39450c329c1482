// The software renderer's shading. Colours stay in the picture's encoding until they are written.

// Discarding costs the early depth test, so only views with clip planes pay for it.
override clipped: bool;
override linear_output: bool;

const SHADED = 0u;
const WIREFRAME = 1u;
const LEVEL = 2u;
const NORMALS = 3u;

// `Uniforms` in `look.rs`. Positions are relative to the eye.
struct Look {
    clip_from_position: mat4x4f,
    ray_from_sample: mat3x3f,
    forward: vec3f,
    perspective: u32,
    toward_sun: vec3f,
    mode: u32,
    sun_light: vec3f,
    facing_area: f32,
    sky_light: vec3f,
    haze_rate: f32,
    all_round_light: vec3f,
    wire_half_width: f32,
    horizon: vec3f,
    dither: f32,
    zenith: vec3f,
    far_depth: f32,
    clip_planes: array<vec4f, CLIP_PLANES>,
}

@group(1) @binding(0) var<uniform> look: Look;

struct Surface {
    @builtin(position) @invariant place: vec4f,
    @location(0) position: vec3f,
    @location(1) direction: vec3f,
    @location(2) uv_and_lightmap: vec4f,
    @location(3) height_uv_and_cell: vec4f,
    @location(4) barycentric: vec2f,
    // Scaled to a cell of unit area. The fourth numbers are the height scale, scaled alike, and the stretch.
    @location(5) @interpolate(flat) column: vec4f,
    @location(6) @interpolate(flat) row: vec4f,
    // How much of each map's unit square one square world unit covers.
    @location(7) @interpolate(flat) densities: vec3f,
    // The record, its count of fades, and the entry of `LEVEL_COLORS`.
    @location(8) @interpolate(flat) piece: vec3u,
}

fn area_of_cell(row: u32) -> f32 {
    return abs(determinant(mat2x2f(basrelief_floats(row).xy, basrelief_floats(row + 1u).xy)));
}

@vertex
fn expand(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> Surface {
    let vertex = basrelief_expand(vertex_index, instance_index);
    let record = vertex.record;
    // Scaled first, so that products of the steps stay in range.
    let longest = max(length(vertex.along_column), length(vertex.along_row));
    let facing = cross(vertex.along_column / longest, vertex.along_row / longest);
    let side = longest * sqrt(length(facing));
    let sight = select(look.forward, vertex.on_polygon, look.perspective != 0u);
    let is_seam = (basrelief_rows[record].x & basrelief_seam) != 0u;
    return Surface(
        look.clip_from_position * vec4f(vertex.position, 1.0),
        vertex.position,
        vertex.direction,
        vec4f(vertex.uv, vertex.lightmap_uv),
        vec4f(vertex.height_uv, vertex.cell),
        vec2f(vec2u(vertex_index % 3u) == vec2u(1u, 2u)),
        vec4f(vertex.along_column / side, vertex.height_scale / side),
        vec4f(vertex.along_row / side, 1.0 / max(abs(dot(normalize(facing), sight)), 1e-20)),
        vec3f(area_of_cell(record + 12u), area_of_cell(record + 8u), area_of_cell(record + 10u)) / (side * side),
        vec3u(record, basrelief_rows[record + 2u].w, select(vertex.level % LEVELS, LEVELS, is_seam)),
    );
}

// The slope of the values times the least of the fades, by the product rule.
fn faded(surface: Surface, slope: vec2f) -> vec2f {
    var least = 1.0;
    var change = vec2f(0.0);
    for (var index = 0u; index < surface.piece.y; index++) {
        let fade = basrelief_floats(surface.piece.x + 14u + index).xyz;
        let share = dot(fade, vec3f(surface.height_uv_and_cell.zw, 1.0));
        if share < least {
            least = max(share, 0.0);
            change = fade.xy;
        }
    }
    if any(change != vec2f(0.0)) {
        return slope * least + change * rise_at(surface.height_uv_and_cell.xy);
    }
    return slope * least;
}

fn backdrop(place: vec2f) -> vec3f {
    let low = 1.0 - saturate(normalize(look.ray_from_sample * vec3f(place, 1.0)).y);
    // A Bayer matrix of 4×4, from the bits of the sample's column and row.
    let row = u32(place.y);
    let mixed = u32(place.x) ^ row;
    let bayer = ((mixed & 1u) << 3u) | ((row & 1u) << 2u) | (mixed & 2u) | ((row & 2u) >> 1u);
    return mix(look.zenith, look.horizon, low * low * low) + (f32(bayer) - 7.5) * look.dither;
}

fn written(encoded: vec3f) -> vec4f {
    let color = max(encoded, vec3f(0.0));
    if linear_output {
        return vec4f(select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045)), 1.0);
    }
    return vec4f(color, 1.0);
}

@fragment
fn shade(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let weights = vec3f(surface.barycentric, 1.0 - surface.barycentric.x - surface.barycentric.y);
    let across = dpdx(weights);
    let down = dpdy(weights);
    if clipped {
        for (var index = 0u; index < CLIP_PLANES; index++) {
            if dot(look.clip_planes[index], vec4f(surface.position, 1.0)) < 0.0 {
                discard;
            }
        }
    }

    // How much of the polygon a sample covers owes nothing to the triangles, so it holds still when they change.
    let depth = dot(surface.position, look.forward);
    let spread = select(1.0, depth, look.perspective != 0u);
    let areas = surface.densities * (look.facing_area * spread * spread * clamp(surface.row.w * spread, 1.0, MOST_STRETCH));
    var slope = vec2f(0.0);
    if surface.column.w != 0.0 {
        let samples = vec2f(basrelief_floats(surface.piece.x + 12u).w, basrelief_floats(surface.piece.x + 13u).w);
        slope = faded(surface, slope_at(surface.height_uv_and_cell.xy, areas[SLOPES]) * samples) * surface.column.w;
    }
    let normal = basrelief_normal(surface.direction, surface.column.xyz, surface.row.xyz, slope) * select(-1.0, 1.0, is_front);
    let sun = saturate(dot(normal, look.toward_sun));
    let light = sqrt(look.sun_light * sun + look.sky_light * normal.y + look.all_round_light);

    var color: vec3f;
    switch look.mode {
        case NORMALS: {
            color = normal * 0.5 + 0.5;
        }
        case LEVEL: {
            color = LEVEL_COLORS[surface.piece.z] * light;
        }
        case WIREFRAME: {
            let edges = weights * inverseSqrt(max(across * across + down * down, vec3f(1e-30)));
            color = mix(CLAY * light, INK, saturate(look.wire_half_width + 0.5 - min(edges.x, min(edges.y, edges.z))) * 0.9);
        }
        case SHADED, default: {
            color = material.tint * light * color_at(color_atlas, COLORS, surface.uv_and_lightmap.xy, areas[COLORS])
                * color_at(lightmap_atlas, LIGHTMAP, surface.uv_and_lightmap.zw, areas[LIGHTMAP]);
            if look.haze_rate > 0.0 {
                let t = clamp(depth * look.haze_rate, 0.0, 1e6);
                color = mix(backdrop(surface.place.xy), color, 1.0 / (((t * 0.067 + 0.24) * t + 0.693) * t + 1.0));
            }
        }
    }
    return written(color);
}

// One triangle over the whole target, as far away as can be.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, look.far_depth, 1.0);
}

@fragment
fn background(@builtin(position) place: vec4f) -> @location(0) vec4f {
    return written(backdrop(place.xy));
}
