// Depth-only drawing: from the eye for the survey, or from the sun for a shadow map.

override from_sun: bool;

@group(1) @binding(0) var<uniform> look: Look;
@group(1) @binding(1) var<uniform> cascade: Cascade;

struct Point {
    @builtin(position) place: vec4f,
    @location(0) position: vec3f,
}

@vertex
fn expand(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> Point {
    let position = vec4f(basrelief_expand(vertex_index, instance_index).position, 1.0);
    if from_sun {
        return Point(cascade.clip_from_position * position, position.xyz);
    }
    return Point(look.survey_from_position * position, position.xyz);
}

@fragment
fn clip(point: Point) {
    if is_cut(select(CLIP_PLANES, look.given_planes, from_sun), point.position) {
        discard;
    }
}
