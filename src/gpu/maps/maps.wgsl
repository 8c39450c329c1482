// Samples the mip chains of `atlas.rs` as the software renderer does.

const CLAMP = 1u;
const MIRROR = 2u;

struct Map {
    corner: vec2u,
    // The size of level 0; zero if there is no map.
    size: vec2u,
    first: u32,
    last: u32,
    wrap: vec2u,
}

// The `Map` stored in two rows of the patch buffer.
fn map_in(row: u32) -> Map {
    let place = basrelief_row(row);
    let levels = basrelief_row(row + 1u);
    return Map(place.xy, place.zw, levels.x, levels.y, levels.zw);
}

fn size_of(map: Map, level: u32) -> vec2u {
    return ((map.size - 1u) >> vec2u(level)) + 1u;
}

// The stored level that is nearest to `level`.
fn kept(map: Map, level: u32) -> u32 {
    return clamp(level, map.first, map.last);
}

struct Quad {
    texels: vec4u,
    weights: vec4f,
}

// The four texels around a point of a stored level. The point is relative to the first texel of the level's border.
fn quad_at(atlas: texture_2d<u32>, map: Map, level: u32, point: vec2f) -> Quad {
    let finest = size_of(map, map.first);
    let above = max(level - map.first, 1u) - 1u;
    let corner = map.corner + select(vec2u(finest.x + 2u, finest.y - (finest.y >> above) + 3u * above), vec2u(0u),
        level == map.first);
    let first = min(floor(point), vec2f(size_of(map, level)));
    let way = point - first;
    // Gather at the common corner of the four texels, where rounding cannot select other texels.
    let middle = (vec2f(corner) + first + 1.0) / vec2f(textureDimensions(atlas));
    let weights = vec4f(1.0 - way.x, way.x, way.x, 1.0 - way.x) * vec4f(way.y, way.y, 1.0 - way.y, 1.0 - way.y);
    return Quad(textureGather(0, atlas, nearest, middle), weights);
}

fn quad(atlas: texture_2d<u32>, map: Map, wanted: u32, uv: vec2f) -> Quad {
    let level = kept(map, wanted);
    let repeated = select(fract(uv), abs(uv - round(uv * 0.5) * 2.0), map.wrap == vec2u(MIRROR));
    let density = vec2f(map.size) / f32(1u << level);
    return quad_at(atlas, map, level, saturate(select(repeated, uv, map.wrap == vec2u(CLAMP))) * density + 0.5);
}

struct Detail {
    level: u32,
    // The share of the next coarser level.
    blend: f32,
}

// The mip levels for a sample that covers `area` of the unit square.
fn detail(map: Map, area: f32) -> Detail {
    let octaves = f32(bitcast<i32>(area * f32(map.size.x) * f32(map.size.y)) - 0x3f800000) / 16777216.0;
    let shifted = clamp(octaves + 0.5 - MIP_FADE / 2.0, 0.0, 16.0);
    return Detail(u32(shifted), max((fract(shifted) - 1.0) / MIP_FADE + 1.0, 0.0));
}

fn colors_of(texels: vec4u) -> mat4x4f {
    return mat4x4f(unpack4x8unorm(texels.x), unpack4x8unorm(texels.y), unpack4x8unorm(texels.z),
        unpack4x8unorm(texels.w));
}

fn color_on(atlas: texture_2d<u32>, map: Map, level: u32, uv: vec2f) -> vec4f {
    let found = quad(atlas, map, level, uv);
    return colors_of(found.texels) * found.weights;
}

// White if there is no such map.
fn color_at(atlas: texture_2d<u32>, map: Map, uv: vec2f, area: f32) -> vec4f {
    if map.size.x == 0u {
        return vec4f(1.0);
    }
    let chosen = detail(map, area);
    var color = color_on(atlas, map, chosen.level, uv);
    if chosen.blend > 0.0 {
        color = mix(color, color_on(atlas, map, chosen.level + 1u, uv), chosen.blend);
    }
    return color;
}

fn slope_on(atlas: texture_2d<u32>, map: Map, level: u32, uv: vec2f) -> vec2f {
    let found = quad(atlas, map, level, uv);
    return found.weights
        * mat2x4f(bitcast<vec4f>(found.texels << vec4u(16u)), bitcast<vec4f>(found.texels & vec4u(0xffff0000u)));
}

// The change of value for a unit of each texture coordinate; 0 if there is no such map.
fn slope_at(atlas: texture_2d<u32>, map: Map, uv: vec2f, area: f32) -> vec2f {
    let chosen = detail(map, area);
    var slope = slope_on(atlas, map, chosen.level, uv);
    if chosen.blend > 0.0 {
        slope = mix(slope, slope_on(atlas, map, chosen.level + 1u, uv), chosen.blend);
    }
    // A map is level past a clamped border, and slopes the other way in a mirrored copy.
    slope = select(slope, vec2f(0.0), (map.wrap == vec2u(CLAMP)) & (abs(uv - 0.5) > vec2f(0.5)));
    return select(slope, -slope, (map.wrap == vec2u(MIRROR)) & (fract(uv * 0.5) >= vec2f(0.5))) * vec2f(map.size);
}

// Returns `otherwise` beside a hole, or if there is no map.
fn value_at(atlas: texture_2d<u32>, map: Map, level: u32, uv: vec2f, otherwise: f32) -> f32 {
    if map.size.x == 0u {
        return otherwise;
    }
    let found = quad(atlas, map, level, uv);
    let is_hole = any((found.texels & vec4u(0x7fffffffu)) > vec4u(0x7f800000u));
    return select(dot(bitcast<vec4f>(found.texels), found.weights), otherwise, is_hole);
}
