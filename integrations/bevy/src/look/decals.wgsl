// Bevy's standard shading of a decal's material, inside its box, with the normal map of the relief under it.

#import bevy_pbr::{
    forward_io::{VertexOutput, FragmentOutput},
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::{apply_pbr_lighting, main_pass_post_lighting_processing, visibility_range_dither},
    pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT,
}

struct Projection {
    own_transform: mat3x3<f32>,
    host_transform: mat3x3<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> projection: Projection;

@fragment
fn fragment(vertex: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
#ifdef VISIBILITY_RANGE_DITHER
    visibility_range_dither(vertex.position, vertex.visibility_range_dither);
#endif
    // The vertices' colours are the decal's coordinates.
    let inside = vertex.color.xyz;
    var in = vertex;
    in.color = vec4(1.0);
    in.uv = (projection.own_transform * vec3(inside.xy, 1.0)).xy;
    in.uv_b = (projection.host_transform * vec3(vertex.uv, 1.0)).xy;
    let pbr = pbr_input_from_standard_material(in, is_front);
    if any(inside != saturate(inside)) {
        discard;
    }
    var color = pbr.material.base_color;
    if (pbr.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        color = apply_pbr_lighting(pbr);
    }
    return FragmentOutput(main_pass_post_lighting_processing(pbr, color));
}
