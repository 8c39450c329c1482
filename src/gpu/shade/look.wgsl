// The per-frame uniforms that all passes share.

// `Uniforms` in `look.rs`. Positions are relative to the eye.
struct Look {
    clip_from_position: mat4x4f,
    // The same transform with reversed depth, and its inverse.
    survey_from_position: mat4x4f,
    position_from_survey: mat4x4f,
    ray_from_sample: mat3x3f,
    sun_axes: mat3x3f,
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
    // No sample beyond this distance is surveyed.
    farthest: f32,
    shadow_side: f32,
    // The number of clip planes that also apply to shadow casters.
    given_planes: u32,
    clip_planes: array<vec4f, CLIP_PLANES>,
}

// One shadow map. Its size is padded to the alignment of a uniform binding.
struct Cascade {
    clip_from_position: mat4x4f,
    // The greatest distance from the eye that this map is used for.
    reach: f32,
    // The larger side of a texel.
    @size(188) texel: f32,
}

// The output of `survey.wgsl`.
struct Survey {
    // Farthest first.
    cascades: array<Cascade, CASCADES>,
    // The least and the greatest distance in the picture.
    distances: vec2f,
    cascade_count: u32,
}

fn is_cut(planes: u32, position: vec3f) -> bool {
    var least = 0.0;
    for (var index = 0u; index < planes; index++) {
        least = min(least, dot(look.clip_planes[index], vec4f(position, 1.0)));
    }
    return least < 0.0;
}
