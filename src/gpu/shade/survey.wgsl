// Finds bounds on the visible samples and fits the shadow maps to them, as `raster/survey.rs` and `raster/shadow.rs`
// do.

// One for each exponent of an `f32`.
const OCTAVES = 256u;
// The side of the square of samples that one thread reads.
const SQUARE = 8u;
// Larger than any distance in a scene. Float depths near zero stay precise however long the range is.
const SHADOW_RANGE = 1.1e12;

@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var depths: texture_depth_2d;
// For each octave of distance, bounds on the position along the sun's axes and on the distance: the four maxima, then
// the four minima negated. The floats are encoded to sort as integers, and 0 is below every value.
@group(0) @binding(2) var<storage, read_write> octaves: array<atomic<u32>, 8u * OCTAVES>;
@group(0) @binding(3) var<storage, read_write> survey: Survey;

struct Bounds {
    low: vec4f,
    high: vec4f,
}

const EMPTY = Bounds(vec4f(3e38), vec4f(-3e38));

fn joined(one: Bounds, other: Bounds) -> Bounds {
    return Bounds(min(one.low, other.low), max(one.high, other.high));
}

fn raise(first: u32, values: vec4f) {
    let bits = bitcast<vec4u>(values);
    let ordered = select(bits | vec4u(0x80000000u), ~bits, bits >= vec4u(0x80000000u));
    for (var axis = 0u; axis < 4u; axis++) {
        // Most threads do not raise the bound, so testing first avoids contention on the atomic.
        if ordered[axis] > atomicLoad(&octaves[first + axis]) {
            atomicMax(&octaves[first + axis], ordered[axis]);
        }
    }
}

fn raised(first: u32) -> vec4f {
    let ordered = vec4u(atomicLoad(&octaves[first]), atomicLoad(&octaves[first + 1u]), atomicLoad(&octaves[first + 2u]),
        atomicLoad(&octaves[first + 3u]));
    return bitcast<vec4f>(select(~ordered, ordered & vec4u(0x7fffffffu), ordered >= vec4u(0x80000000u)));
}

// Each iteration merges the square's samples in one octave, and finds the next octave that has samples.
@compute @workgroup_size(8, 8)
fn measure(@builtin(global_invocation_id) thread: vec3u) {
    let size = textureDimensions(depths);
    var octave = OCTAVES;
    loop {
        var bounds = EMPTY;
        var next = OCTAVES;
        for (var number = 0u; number < SQUARE * SQUARE; number++) {
            let place = min(thread.xy * SQUARE + vec2u(number % SQUARE, number / SQUARE), size - 1u);
            let depth = textureLoad(depths, place, 0);
            let point = look.position_from_survey
                * vec4f(((vec2f(place) + 0.5) / vec2f(size) - 0.5) * vec2f(2.0, -2.0), depth, 1.0);
            let position = point.xyz / point.w;
            let values = vec4f(position * look.sun_axes, dot(position, look.forward));
            let own = (bitcast<u32>(values.w) >> 23u) & select(0u, OCTAVES - 1u, look.perspective != 0u);
            if depth > 0.0 && values.w <= look.farthest {
                if own == octave {
                    bounds = joined(bounds, Bounds(values, values));
                } else if own > octave || octave == OCTAVES {
                    next = min(next, own);
                }
            }
        }
        if octave < OCTAVES {
            raise(8u * octave, bounds.high);
            raise(8u * octave + 4u, -bounds.low);
        }
        octave = next;
        if octave == OCTAVES {
            break;
        }
    }
}

fn cascade_over(bounds: Bounds) -> Cascade {
    // Texels much finer than the eye's samples would add no detail, and their bias would be lost in rounding.
    let spacing = sqrt(look.facing_area) * select(1.0, bounds.high.w, look.perspective != 0u);
    let far = max(abs(bounds.low), abs(bounds.high));
    let finest = max(spacing / 4.0, max(max(far.x, far.y), max(far.z, far.w)) * 1e-6);
    let fitted = max((bounds.high - bounds.low).xy / (look.shadow_side - 2.0 * MARGIN), vec2f(finest));
    let texel = max(fitted.x, fitted.y);
    let half = max(fitted, vec2f(texel / 2.0)) * look.shadow_side / 2.0;
    let centre = (bounds.low + bounds.high) / 2.0;
    let rows = mat4x4f(
        vec4f(look.sun_axes[0], -centre.x) / half.x,
        vec4f(look.sun_axes[1], -centre.y) / half.y,
        vec4f(look.sun_axes[2], MARGIN * texel - bounds.low.z) / SHADOW_RANGE,
        vec4f(0.0, 0.0, 0.0, 1.0),
    );
    // Shading recomputes the distance, and may round it up.
    return Cascade(transpose(rows), bounds.high.w * 1.0001, texel);
}

@compute @workgroup_size(1)
fn fit() {
    var count = 0u;
    for (var octave = 0u; octave < OCTAVES; octave++) {
        count += u32(atomicLoad(&octaves[8u * octave]) != 0u);
    }
    // Slices end at powers of two. If there are too many, the nearest slices, which cover the least area, share a map.
    let each = clamp((count + CASCADES - 1u) / CASCADES, 1u, 2u);
    var slices = array(EMPTY, EMPTY, EMPTY, EMPTY);
    var whole = EMPTY;
    var farther = count;
    for (var octave = 0u; octave < OCTAVES; octave++) {
        if atomicLoad(&octaves[8u * octave]) != 0u {
            farther--;
            let bounds = Bounds(-raised(8u * octave + 4u), raised(8u * octave));
            let slice = min(farther / each, CASCADES - 1u);
            slices[slice] = joined(slices[slice], bounds);
            whole = joined(whole, bounds);
        }
    }
    survey.cascade_count = min((count + each - 1u) / each, CASCADES);
    survey.distances = vec2f(whole.low.w, whole.high.w);
    for (var slice = 0u; slice < CASCADES; slice++) {
        // An unused map sends every vertex to one point outside its bounds.
        var cascade = Cascade(mat4x4f(vec4f(), vec4f(), vec4f(), vec4f(2.0, 2.0, 0.5, 1.0)), 0.0, 0.0);
        if slice < survey.cascade_count {
            cascade = cascade_over(slices[slice]);
        }
        survey.cascades[slice] = cascade;
    }
}
