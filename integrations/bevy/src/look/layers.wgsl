// Bevy's standard shading, with the colours and slopes of layers blended in by the weights that shape the relief.

#import bevy_pbr::{
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{alpha_discard, visibility_range_dither},
    pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_UNLIT_BIT},
    decal::clustered::apply_decals,
}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::{prepass_io::{VertexOutput, FragmentOutput}, pbr_deferred_functions::deferred_output}
#else
#import bevy_pbr::{
    forward_io::{VertexOutput, FragmentOutput},
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing},
}
#endif

const LAYERS: u32 = 16u;
// A sample below this is a hole.
const LOWEST: f32 = -1e38;

struct Term {
    // Alpha is 0 for a layer that shows the material's colour.
    tint: vec4<f32>,
    // As `Layer::ramps` gives them.
    slopes: vec4<f32>,
    altitudes: vec4<f32>,
    // The layer's repeats across texture coordinates 0 to 1.
    repeats: vec2<f32>,
    // The layer's height where its detail texture's alpha is 0, and the increase where it is 1.
    heights: vec2<f32>,
    weights_size: vec2<i32>,
    // Indices into the `weights` and `colors` arrays, or -1 if the layer has no such map.
    weights_layer: i32,
    color_layer: i32,
    depth: f32,
}

struct Blend {
    terms: array<Term, LAYERS>,
    uv_transform: mat3x3<f32>,
    // The size in world units of texture coordinates 0 to 1.
    size: vec2<f32>,
    base_size: vec2<i32>,
    // 0 clamps, 1 repeats and 2 mirrors.
    wrap: vec2<u32>,
    // 0 if no slope or altitude rule reads the base.
    height_scale: f32,
    midlevel: f32,
    // 0 blends by weight alone.
    softness: f32,
    count: u32,
    is_terrain: u32,
    // 0 if the vertex normals already include the layers.
    has_slopes: u32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> blend: Blend;
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var base: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var weights: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(103) var colors: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(104) var details: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(105) var repeating: sampler;

// A map's number of cells across texture coordinates 0 to 1.
fn cells(size: vec2<i32>) -> vec2<f32> {
    return vec2<f32>(max(size - i32(blend.is_terrain), vec2(1)));
}

// Converts texture coordinates to cells from a map's first sample.
fn place(uv: vec2<f32>, size: vec2<i32>) -> vec2<f32> {
    return uv * cells(size) - select(0.5, 0.0, blend.is_terrain == 1u);
}

fn wrapped(index: vec2<i32>, size: vec2<i32>) -> vec2<i32> {
    let period = 2 * size;
    let turn = index - period * vec2<i32>(floor((vec2<f32>(index) + 0.5) / vec2<f32>(period)));
    let repeated = select(turn % size, min(turn, period - 1 - turn), blend.wrap == vec2(2u));
    return select(repeated, clamp(index, vec2(0), size - 1), blend.wrap == vec2(0u));
}

fn painted(term: Term, uv: vec2<f32>) -> f32 {
    let point = place(uv, term.weights_size);
    var sum = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let index = vec2<i32>(floor(point)) + vec2(corner & 1, corner >> 1u);
        let share = 1.0 - abs(point - vec2<f32>(index));
        sum += share.x * share.y * textureLoad(weights, wrapped(index, term.weights_size), term.weights_layer, 0).r;
    }
    return sum;
}

// A base sample. Samples past a clamped border read as holes.
fn base_beside(index: vec2<i32>) -> f32 {
    let own = wrapped(index, blend.base_size);
    return select(textureLoad(base, own, 0, 0).r, 2.0 * LOWEST, any((blend.wrap == vec2(0u)) & (own != index)));
}

// A central difference, or a one-sided difference beside a hole.
fn difference(before: f32, centre: f32, after: f32) -> f32 {
    let rise = select(centre, after, after > LOWEST) - select(centre, before, before > LOWEST);
    return rise * select(1.0, 0.5, min(before, after) > LOWEST);
}

// The tangent of the base's slope, and its altitude.
fn ground(uv: vec2<f32>) -> vec2<f32> {
    let point = place(uv, blend.base_size);
    // Weighted sums over the corners that are not holes: the change per cell along u and v, the value, and the weight.
    var sum = vec4(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let index = vec2<i32>(floor(point)) + vec2(corner & 1, corner >> 1u);
        let share = 1.0 - abs(point - vec2<f32>(index));
        let centre = base_beside(index);
        if centre > LOWEST {
            let along = difference(base_beside(index - vec2(1, 0)), centre, base_beside(index + vec2(1, 0)));
            let down = difference(base_beside(index - vec2(0, 1)), centre, base_beside(index + vec2(0, 1)));
            sum += share.x * share.y * vec4(along, down, centre, 1.0);
        }
    }
    let mean = sum.xyz / max(sum.w, 1e-12);
    let slope = mean.xy * blend.height_scale * cells(blend.base_size) / blend.size;
    return vec2(length(slope), (mean.z - blend.midlevel) * blend.height_scale);
}

fn ramped(ramps: vec4<f32>, input: f32) -> f32 {
    return saturate(min(ramps.x * input + ramps.y, ramps.z * input + ramps.w));
}

// Height blending: moves weight to the highest layers, as basrelief does. Each mix has the weight in x and height in y.
fn favour_highest(mixes: ptr<function, array<vec4<f32>, LAYERS>>) {
    var total = 0.0;
    var depth = 0.0;
    for (var index = 0u; index < blend.count; index++) {
        total += (*mixes)[index].x;
        depth += (*mixes)[index].x * blend.terms[index].depth;
    }
    let bottom = depth / max(total, 1e-12);
    var best = 0.0;
    for (var index = 0u; index < blend.count; index++) {
        (*mixes)[index].x *= max(max(bottom + (*mixes)[index].y, bottom * 0.05), 1e-12);
        best = max(best, (*mixes)[index].x);
    }
    var kept = 0.0;
    for (var index = 0u; index < blend.count; index++) {
        (*mixes)[index].x = max((*mixes)[index].x - best * (1.0 - blend.softness), 0.0);
        kept += (*mixes)[index].x;
    }
    for (var index = 0u; index < blend.count; index++) {
        (*mixes)[index].x *= min(total, 1.0) / max(kept, 1e-30);
    }
}

fn add_layers(pbr: ptr<function, PbrInput>, mesh_uv: vec2<f32>, mesh_normal: vec3<f32>, tangent: vec4<f32>) {
    let uv = (blend.uv_transform * vec3(mesh_uv, 1.0)).xy;
    let across = dpdx(uv);
    let down = dpdy(uv);
    var rules = vec2(0.0);
    if blend.height_scale != 0.0 {
        rules = ground(uv);
    }

    // Each layer's weight, its height, and its normal's tilt to the right and to the top.
    var mixes: array<vec4<f32>, LAYERS>;
    for (var index = 0u; index < blend.count; index++) {
        let term = blend.terms[index];
        var weight = ramped(term.slopes, rules.x) * ramped(term.altitudes, rules.y);
        if weight > 0.0 && term.weights_layer >= 0 {
            weight *= painted(term, uv);
        }
        if weight > 0.0 {
            let by = term.repeats;
            let detail = textureSampleGrad(details, repeating, uv * by, index, across * by, down * by);
            let normal = detail.xyz * 2.0 - 1.0;
            mixes[index] = vec4(weight, term.heights.x + term.heights.y * detail.a, normal.xy / max(normal.z, 0.02));
        }
    }
    if blend.softness > 0.0 {
        favour_highest(&mixes);
    }

    // Alpha counts the weight of the layers that have a colour.
    var color = vec4(0.0);
    var total = 0.0;
    var lean = vec2(0.0);
    for (var index = 0u; index < blend.count; index++) {
        let term = blend.terms[index];
        let weight = mixes[index].x;
        var own = term.tint;
        if weight > 0.0 && term.color_layer >= 0 {
            let by = term.repeats;
            own *= vec4(textureSampleGrad(colors, repeating, uv * by, term.color_layer, across * by, down * by).rgb, 1.0);
        }
        color += own * weight;
        total += weight;
        lean += mixes[index].zw * weight;
    }
    color /= max(total, 1.0);
    let under = (*pbr).material.base_color;
    (*pbr).material.base_color = vec4(color.rgb + under.rgb * (1.0 - color.a), under.a);

    if blend.has_slopes == 1u {
        // Slopes add if the normal is scaled to length 1 along the mesh normal. On a back face that length is negative.
        let up = normalize(mesh_normal);
        let right = normalize(tangent.xyz);
        let tilt = right * lean.x + cross(up, right) * tangent.w * lean.y;
        (*pbr).N = normalize((*pbr).N + tilt * dot((*pbr).N, up));
    }
}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(in.position, in.visibility_range_dither);
#endif
    var pbr = pbr_input_from_standard_material(in, is_front);
    add_layers(&pbr, in.uv, in.world_normal, in.world_tangent);
    pbr.material.base_color = alpha_discard(pbr.material, pbr.material.base_color);
    apply_decals(&pbr);
#ifdef PREPASS_PIPELINE
    return deferred_output(in, pbr);
#else
    var color = pbr.material.base_color;
    if (pbr.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
    return FragmentOutput(main_pass_post_lighting_processing(pbr, color));
#endif
}
