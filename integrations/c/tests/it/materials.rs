//! Colour maps, alpha maps, and height maps on coordinates of their own.

use std::ptr::{null, null_mut};

use basrelief::{Buffers, ColorMap, Material, Mesh, Polygon, Scene, Tessellator, View, Wrap};
use basrelief_c::*;

use crate::calls::{Wall, defaults, made, ok, quad, refused, view, written};
use crate::reference::{camera, expanded, map, polygon, scene, wall};

fn relief(own: &Wall) -> BasreliefMaterial {
    BasreliefMaterial { height_map: &raw const *own.map, height_scale: 0.3, ..defaults(basrelief_material_init) }
}

#[test]
fn alpha_cuts_holes_from_either_kind_of_map() {
    let alphas: [u8; 6] = [255, 100, 255, 150, 255, 0];
    let pixels: Vec<u8> = alphas.iter().flat_map(|&alpha| [9, 99, 199, alpha]).collect();
    let holed: Material = Material::new(map()).color_map(ColorMap::from_rgba8(3, 2, &*pixels).unwrap());
    let wanted: Mesh = expanded(&scene(holed.height_scale(0.3).alpha_cutoff(0.5), polygon()).0, &camera());
    assert!(wanted != expanded(&wall(), &camera()));
    for colors in [
        made(|out| unsafe { basrelief_color_map_from_rgba8(3, 2, pixels.as_ptr(), out) }),
        made(|out| unsafe { basrelief_color_map_from_alpha8(3, 2, alphas.as_ptr(), out) }),
    ] {
        let mut own: Wall = Wall::new();
        let cut = BasreliefMaterial { color_map: &raw const *colors, alpha_cutoff: 0.5, ..relief(&own) };
        let mut set = |material| unsafe { basrelief_scene_set_material(Some(&mut own.scene), own.material, &material) };
        refused(set(BasreliefMaterial { alpha_cutoff: 2.0, ..cut }), BASRELIEF_ERROR_SETTING, "alpha cutoff");
        ok(set(cut));
        basrelief_color_map_free(Some(colors));
        assert!(own.expanded(&view()) == wanted);
    }
    for (side, values, status, subject) in [
        (0, pixels.as_ptr(), BASRELIEF_ERROR_MAP, "colour map"),
        (u32::MAX, pixels.as_ptr(), BASRELIEF_ERROR_LIMIT, "colour map"),
        (1, null(), BASRELIEF_ERROR_ARGUMENT, "values"),
    ] {
        refused(unsafe { basrelief_color_map_from_rgba8(side, side, values, Some(&mut null_mut())) }, status, subject);
    }
}

#[test]
fn heights_and_colours_are_written_across_the_border() {
    let (mut own, opaque): (Wall, [u8; 24]) = (Wall::new(), [255; 24]);
    let colors = made(|out| unsafe { basrelief_color_map_from_rgba8(3, 2, opaque.as_ptr(), out) });
    let paint = |own: &mut Wall, width: u32, values: *const u8| unsafe {
        basrelief_scene_write_colors(Some(&mut own.scene), own.material, 2, 1, width, 1, values)
    };
    refused(paint(&mut own, 2, opaque.as_ptr()), BASRELIEF_ERROR_MAP, "colour edit");
    let cut = BasreliefMaterial { color_map: &raw const *colors, alpha_cutoff: 0.5, ..relief(&own) };
    ok(unsafe { basrelief_scene_set_material(Some(&mut own.scene), own.material, &cut) });
    refused(paint(&mut own, 4, opaque.as_ptr()), BASRELIEF_ERROR_MAP, "colour edit");
    refused(paint(&mut own, 2, null()), BASRELIEF_ERROR_ARGUMENT, "values");
    ok(paint(&mut own, 2, [0; 8].as_ptr()));
    let (mut heights, last) = (map(), map().width() - 1);
    ok(unsafe {
        basrelief_scene_write_heights(Some(&mut own.scene), own.material, last, 2, 2, 1, [1.0, 0.0].as_ptr())
    });

    heights.write([last, 2], 1, &[1.0]).and(heights.write([0, 2], 1, &[0.0])).unwrap();
    let pixels: Vec<u8> = [255, 255, 255, 0, 255, 0].into_iter().flat_map(|alpha| [alpha; 4]).collect();
    let holed: Material = Material::new(heights).color_map(ColorMap::from_rgba8(3, 2, pixels).unwrap());
    assert!(
        own.expanded(&view()) == expanded(&scene(holed.height_scale(0.3).alpha_cutoff(0.5), polygon()).0, &camera())
    );
}

#[test]
fn a_double_sided_relief_on_its_own_coordinates_is_seen_from_behind() {
    let (mut own, corners): (Wall, [[f32; 2]; 4]) = (Wall::new(), [[0.0, 0.0], [3.0, 0.0], [3.0, 1.5], [0.0, 1.5]]);
    let material = BasreliefMaterial {
        height_uv_transform: [0.75, 0.25, 0.0, 1.5, 0.125, -0.25].as_ptr(),
        height_wrap: [BASRELIEF_WRAP_MIRROR, BASRELIEF_WRAP_CLAMP].as_ptr(),
        flags: BASRELIEF_MATERIAL_DOUBLE_SIDED,
        ..relief(&own)
    };
    let apart = BasreliefPolygon { height_uvs: corners.as_ptr().cast(), ..quad() };
    ok(unsafe { basrelief_scene_set_material(Some(&mut own.scene), own.material, &material) });
    ok(unsafe { basrelief_scene_set_polygon(Some(&mut own.scene), own.polygon, &apart, own.material) });
    let (frame, info) = own.frame(&BasreliefView { eye: [2.0, 1.0, -30.0], forward: [0.0, 0.0, 1.0], ..view() });
    let mut height_uvs: Vec<[f32; 2]> = vec![[0.0; 2]; info.vertex_count];
    let mesh: Mesh = written(info.vertex_count, info.triangle_count, |buffers| unsafe {
        basrelief_frame_expand(
            Some(&frame),
            &BasreliefBuffers { height_uvs: height_uvs.as_mut_ptr().cast(), ..buffers },
        )
    });

    let material: Material = Material::new(map()).height_scale(0.3).height_wrap(Wrap::Mirror, Wrap::Clamp);
    let material: Material = material.height_uv_transform([0.75, 0.25], [0.0, 1.5], [0.125, -0.25]).double_sided(true);
    let apart: Polygon = polygon().height_uvs(corners.map(|uv| uv.map(f64::from)));
    let (scene, behind): (Scene, View) =
        (scene(material, apart).0, View::look_at([2.0, 1.0, -30.0], [2.0, 1.0, 0.0], [320, 200]));
    assert!(mesh == expanded(&scene, &behind));
    let mut wanted: Vec<[f32; 2]> = vec![[0.0; 2]; info.vertex_count];
    Tessellator::new().frame(&scene, &behind).unwrap().expand(&mut Buffers::default().height_uvs(&mut wanted)).unwrap();
    assert!(height_uvs == wanted && wanted != mesh.uvs);
}
