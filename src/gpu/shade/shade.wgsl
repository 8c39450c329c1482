// The same shading as the software renderer's. Colours stay in the picture's encoding until they are written.

// `discard` disables the early depth test, so it is compiled in only for views with clip planes. A software driver runs
// both sides of every branch, so the other features are override constants too.
override clipped: bool;
override layered: bool;
override marked: bool;
override shadowed: bool;
override wired: bool;
override linear_output: bool;

@group(1) @binding(0) var<uniform> look: Look;
@group(1) @binding(1) var nearest: sampler;
@group(1) @binding(2) var shared_atlas: texture_2d<u32>;
@group(1) @binding(3) var<storage, read> indices: array<u32>;
@group(1) @binding(4) var<uniform> survey: Survey;
@group(1) @binding(5) var shadow_maps: texture_depth_2d_array;

struct Surface {
    @builtin(position) @invariant place: vec4f,
    @location(0) position: vec3f,
    @location(1) direction: vec3f,
    @location(2) uv_and_lightmap: vec4f,
    @location(3) height_uv_and_cell: vec4f,
    @location(4) barycentric: vec2f,
    @location(5) own_position: vec3f,
    // Scaled to a cell of unit area. `column.w` is that scale, and `row.w` is the stretch from an oblique view.
    @location(6) @interpolate(flat) column: vec4f,
    @location(7) @interpolate(flat) row: vec4f,
    // Per cell: the step in the height map, and the area covered in the colour map and in the lightmap.
    @location(8) @interpolate(flat) steps: vec4f,
    // The first rows of the fades, the layers and the imprints, and the number of fades.
    @location(9) @interpolate(flat) dress: vec4u,
    // The row of the marks, the row of the origin of `own_position`, and the span's index.
    @location(10) @interpolate(flat) marks: vec3u,
    // The index into `LEVEL_COLORS`, and whether the relief shows.
    @location(11) @interpolate(flat) piece: vec2u,
}

fn area_of_cell(row: u32) -> f32 {
    return abs(determinant(mat2x2f(basrelief_floats(row).xy, basrelief_floats(row + 1u).xy)));
}

// Wireframes need to know which corner a vertex is, so they are drawn without indexing and read their own indices.
fn index_at(place: u32, instance_index: u32) -> u32 {
    if instance_index == 0u || (basrelief_row(basrelief_row(instance_index).x).x & basrelief_wide) != 0u {
        return indices[place];
    }
    return (indices[place / 2u] >> (place % 2u * 16u)) & 0xffffu;
}

@vertex
fn expand(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> Surface {
    var index = vertex_index;
    if wired {
        index = index_at(vertex_index, instance_index);
    }
    let vertex = basrelief_expand(index, instance_index);
    let record = vertex.record;
    // Scale first, so that products of the steps stay within the range of `f32`.
    let longest = max(length(vertex.along_column), length(vertex.along_row));
    let facing = cross(vertex.along_column / longest, vertex.along_row / longest);
    let side = longest * sqrt(length(facing));
    let sight = select(look.forward, vertex.on_polygon, look.perspective != 0u);
    let dress = basrelief_row(record).w;
    let parts = basrelief_row(select(dress, basrelief_zero, dress == 0u));
    return Surface(
        look.clip_from_position * vec4f(vertex.position, 1.0),
        vertex.position,
        vertex.direction,
        vec4f(vertex.uv, vertex.lightmap_uv),
        vec4f(vertex.height_uv, vertex.cell),
        vec2f(vec2u(vertex_index % 3u) == vec2u(1u, 2u)),
        vertex.own_position,
        vec4f(vertex.along_column, 1.0) / side,
        vec4f(vertex.along_row / side, 1.0 / max(abs(dot(normalize(facing), sight)), 1e-20)),
        vec4f(basrelief_floats(record + 12u).x, basrelief_floats(record + 13u).y, area_of_cell(record + 8u),
            area_of_cell(record + 10u)),
        vec4u(dress + 1u, select(dress + parts.yz, vec2u(0u), parts.yz == vec2u(0u)), parts.x),
        vec3u(vertex.entry.w & 0x3ffffffu, vertex.own_origin,
            (record - (vertex.entry.x & ~basrelief_seam)) / basrelief_record_rows),
        vec2u(select((vertex.entry.w >> 26u) % LEVELS, LEVELS, vertex.entry.x >= basrelief_seam),
            u32(basrelief_floats(record + 7u).w != 0.0)),
    );
}

// The share of the sun that reaches a position, from 4×4 texels under a box three texels wide.
fn sunlight(position: vec3f, normal: vec3f, distance: f32) -> f32 {
    var index = 0u;
    while index + 1u < survey.cascade_count && distance <= survey.cascades[index + 1u].reach {
        index++;
    }
    let lift = (normal * NORMAL_OFFSET + look.toward_sun * SUN_OFFSET) * survey.cascades[index].texel;
    let point = (survey.cascades[index].clip_from_position * vec4f(position + lift, 1.0)).xyz;
    let at =
        clamp((point.xy * vec2f(0.5, -0.5) + 0.5) * look.shadow_side - 1.5, vec2f(0.0), vec2f(look.shadow_side - 4.0));
    let way = fract(at);
    var sum = 0.0;
    for (var quarter = 0u; quarter < 4u; quarter++) {
        let is_second = vec2u(quarter % 2u, quarter / 2u) == vec2u(1u);
        let before = select(1.0 - way, vec2f(1.0), is_second);
        let after = select(vec2f(1.0), way, is_second);
        let blockers =
            textureGather(shadow_maps, nearest, (floor(at) + 1.0 + 2.0 * vec2f(is_second)) / look.shadow_side, index);
        sum += dot(vec4f(vec4f(point.z) >= blockers),
            vec4f(before.x, after.x, after.x, before.x) * vec4f(after.yy, before.yy));
    }
    let faded = saturate(distance / (SHADOW_FADE * look.farthest) + (1.0 - 1.0 / SHADOW_FADE));
    return select(mix(sum / 9.0, 1.0, faded), 1.0, survey.cascade_count == 0u);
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
    if clipped && is_cut(CLIP_PLANES, surface.position) {
        discard;
    }

    // A sample's area on the polygon is independent of the triangles, so it is stable when the tessellation changes.
    let depth = dot(surface.position, look.forward);
    let spread = select(1.0, depth, look.perspective != 0u);
    let area = look.facing_area * spread * spread * clamp(surface.row.w * spread, 1.0, MOST_STRETCH);
    let spot = Spot(surface.height_uv_and_cell.zw, area * surface.column.w * surface.column.w);

    let shows_relief = surface.piece.y != 0u;
    let has_layers = layered && surface.dress.y != 0u;
    var relief = Relief();
    if shows_relief || has_layers {
        relief = base_relief(surface.height_uv_and_cell.xy, surface.steps.xy, spot.cells);
    }
    if has_layers {
        relief = with_layers(relief, surface.dress.y, spot);
    }
    relief = faded(relief, f32(shows_relief), surface.dress.x, surface.dress.w, spot.cell);

    var color = material.tint
        * color_at(color_atlas, material.colors, surface.uv_and_lightmap.xy, spot.cells * surface.steps.z).rgb;
    if has_layers {
        color = with_layer_colors(color, surface.dress.y, spot);
    }
    if marked && surface.dress.z != 0u {
        press(surface.dress.z, spot, &relief, &color);
    }
    if marked && surface.marks.x != 0u {
        color = with_decals(color, surface.marks, surface.own_position, area);
    }
    let slope = relief.slope * surface.column.w;
    let normal =
        basrelief_normal(surface.direction, surface.column.xyz, surface.row.xyz, slope) * select(-1.0, 1.0, is_front);
    var sun = saturate(dot(normal, look.toward_sun));
    if shadowed && sun > 0.0 {
        sun *= sunlight(surface.position, normal, depth);
    }
    let light = sqrt(look.sun_light * sun + look.sky_light * normal.y + look.all_round_light);

    switch look.mode {
        case NORMALS: {
            color = normal * 0.5 + 0.5;
        }
        case DEPTH: {
            // Limit the range, so that a picture of constant depth is white and not amplified rounding noise.
            let range = max(max(survey.distances.y - survey.distances.x, abs(survey.distances.y) * 1e-3), 1e-30);
            color = vec3f(saturate(1.0 - (depth - survey.distances.x) / range));
        }
        case LEVEL: {
            color = LEVEL_COLORS[surface.piece.x] * light;
        }
        case WIREFRAME: {
            let edges = weights * inverseSqrt(max(across * across + down * down, vec3f(1e-30)));
            color = mix(CLAY * light, INK,
                saturate(look.wire_half_width + 0.5 - min(edges.x, min(edges.y, edges.z))) * 0.9);
        }
        default: {
            color *= light * color_at(lightmap_atlas, material.lightmap, surface.uv_and_lightmap.zw,
                spot.cells * surface.steps.w).rgb;
            if look.haze_rate > 0.0 {
                let t = clamp(depth * look.haze_rate, 0.0, 1e6);
                color = mix(backdrop(surface.place.xy), color, 1.0 / (((t * 0.067 + 0.24) * t + 0.693) * t + 1.0));
            }
        }
    }
    return written(color);
}

// One triangle over the whole target, at the far depth.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, look.far_depth, 1.0);
}

@fragment
fn background(@builtin(position) place: vec4f) -> @location(0) vec4f {
    return written(backdrop(place.xy));
}
