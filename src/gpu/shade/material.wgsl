// A material's relief and colours at one sample, with its layers and its fades. `dress.rs` describes the rows.

struct Layer {
    slopes: Map,
    colors: Map,
    values: Map,
    weights: Map,
    steepness: vec4f,
    altitudes: vec4f,
    tint: vec3f,
    has_color: f32,
    levels: vec2f,
    depth: f32,
}

struct Material {
    tint: vec3f,
    midlevel: f32,
    scale: f32,
    // Negative if the layers are not blended by height.
    softness: f32,
    layer_count: u32,
    is_tiled: u32,
    slopes: Map,
    colors: Map,
    values: Map,
    lightmap: Map,
    layers: array<Layer, LAYERS>,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var slope_atlas: texture_2d<u32>;
@group(2) @binding(2) var color_atlas: texture_2d<u32>;
@group(2) @binding(3) var value_atlas: texture_2d<u32>;
@group(2) @binding(4) var lightmap_atlas: texture_2d<u32>;

// A sample's position in its record's cells, and the number of cells that it covers.
struct Spot {
    cell: vec2f,
    cells: f32,
}

// In world units. `offset` is valid only where shading depends on it.
struct Relief {
    offset: f32,
    // The change of offset per cell.
    slope: vec2f,
}

fn relief_of(slopes: texture_2d<u32>, slope_map: Map, values: texture_2d<u32>, value_map: Map, uv: vec2f, step: vec2f,
    cells: f32) -> Relief {
    let value = value_at(values, value_map, 0u, uv, material.midlevel);
    return Relief((value - material.midlevel) * material.scale,
        slope_at(slopes, slope_map, uv, cells * step.x * step.y) * step * material.scale);
}

// `step` is the change of `uv` per cell.
fn base_relief(uv: vec2f, step: vec2f, cells: f32) -> Relief {
    return relief_of(slope_atlas, material.slopes, value_atlas, material.values, uv, step, cells);
}

// Each layer's share of the sample.
var<private> shares: array<f32, LAYERS>;

fn band(ramps: vec4f, input: f32) -> f32 {
    return saturate(min(input * ramps.x + ramps.y, input * ramps.z + ramps.w));
}

// As `Mix::favour_highest`.
fn favour_highest(heights: ptr<function, array<f32, LAYERS>>) {
    var total = 0.0;
    var depth = 0.0;
    for (var index = 0u; index < material.layer_count; index++) {
        total += shares[index];
        depth += shares[index] * abs(material.layers[index].depth);
    }
    let lowest = depth / max(total, 1e-12);
    var best = 0.0;
    for (var index = 0u; index < material.layer_count; index++) {
        shares[index] *= max(max(lowest + (*heights)[index], lowest * 0.05), 1e-12);
        best = max(best, shares[index]);
    }
    var left = 0.0;
    for (var index = 0u; index < material.layer_count; index++) {
        shares[index] = max(shares[index] - best * (1.0 - material.softness), 0.0);
        left += shares[index];
    }
    for (var index = 0u; index < material.layer_count; index++) {
        shares[index] *= min(total, 1.0) / max(left, 1e-30);
    }
}

// The row with the step and origin of the texture coordinates of a layer's heights. The next row is for its weights.
fn layer_row(row: u32, index: u32) -> u32 {
    return row + 6u + 2u * index;
}

// Adds the layers to the base's relief, and fills `shares`.
fn with_layers(base: Relief, row: u32, spot: Spot) -> Relief {
    let head = basrelief_floats(row);
    var relief = base;
    if material.is_tiled != 0u {
        let own = basrelief_floats(row + 1u);
        relief = relief_of(shared_atlas, map_in(row + 2u), shared_atlas, map_in(row + 4u), spot.cell * own.xy + own.zw,
            own.xy, 0.0);
        relief.offset = select(relief.offset, head.z, own.x == 0.0);
    }
    let steepness = length(relief.slope * head.xy);
    let mip = floor(log2(max(spot.cells * head.w, 1.0)) / 2.0);
    var heights: array<f32, LAYERS>;
    for (var index = 0u; index < material.layer_count; index++) {
        let levels = vec2u(max(mip + material.layers[index].levels + 1e-3, vec2f(0.0)));
        var share =
            band(material.layers[index].altitudes, relief.offset) * band(material.layers[index].steepness, steepness);
        if share > 0.0 {
            let painted = basrelief_floats(layer_row(row, index) + 1u);
            share *= value_at(shared_atlas, material.layers[index].weights, levels.y,
                spot.cell * painted.xy + painted.zw, 1.0);
        }
        if share > 0.0 {
            let own = basrelief_floats(layer_row(row, index));
            let value =
                value_at(shared_atlas, material.layers[index].values, levels.x, spot.cell * own.xy + own.zw, 0.5);
            heights[index] = (value - 0.5) * material.layers[index].depth;
        }
        shares[index] = share;
    }
    if material.softness >= 0.0 {
        favour_highest(&heights);
    }
    for (var index = 0u; index < material.layer_count; index++) {
        if shares[index] > 0.0 {
            let own = basrelief_floats(layer_row(row, index));
            let slope = slope_at(shared_atlas, material.layers[index].slopes, spot.cell * own.xy + own.zw,
                spot.cells * own.x * own.y);
            relief.slope += slope * own.xy * (material.layers[index].depth * shares[index]);
            relief.offset += shares[index] * heights[index];
        }
    }
    return relief;
}

// Colours are encoded as the square root of light, and are blended in linear light.
fn with_layer_colors(base: vec3f, row: u32, spot: Spot) -> vec3f {
    var light = vec3f(0.0);
    var total = 0.0;
    var colored = 0.0;
    for (var index = 0u; index < material.layer_count; index++) {
        let share = shares[index] * material.layers[index].has_color;
        total += shares[index];
        colored += share;
        if share > 0.0 {
            let own = basrelief_floats(layer_row(row, index));
            let texel = color_at(shared_atlas, material.layers[index].colors, spot.cell * own.xy + own.zw,
                spot.cells * own.x * own.y);
            let color = texel.rgb * material.layers[index].tint;
            light += color * color * share;
        }
    }
    total = max(total, 1.0);
    return sqrt(base * base * max(1.0 - colored / total, 0.0) + light / total);
}

// The relief times the minimum of `whole` and the fades. The slope follows from the product rule.
fn faded(relief: Relief, whole: f32, row: u32, count: u32, cell: vec2f) -> Relief {
    var least = whole;
    var change = vec2f(0.0);
    for (var index = 0u; index < count; index++) {
        let fade = basrelief_floats(row + index).xyz;
        let share = dot(fade, vec3f(cell, 1.0));
        if share < least {
            least = share;
            change = fade.xy;
        }
    }
    least = max(least, 0.0);
    return Relief(relief.offset * least, relief.slope * least + change * relief.offset);
}
