//! Visibility information that an engine supplies.

use basrelief::geometry::{ConvexVolume, Plane};
use basrelief::glam::DVec3;
use basrelief::*;
use fastrand::Rng;

use super::level::seeds;
use super::occlusion::{from, screened, shows};
use super::rooms::*;
use super::world::*;

#[test]
fn an_engines_depths_change_no_pixel() {
    let mut kept = [0; 2];
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let (rooms, size) = (Rooms::new(rng, false), [rng.u32(10..70), rng.u32(10..50)]);
        let eye = rooms.eye(rng);
        let view = View::look_at(eye.at, eye.target, [140, 100]);
        let mut depths = vec![0.0_f32; (size[0] * size[1]) as usize];
        for (x, y) in (0..140 * 100).map(|pixel| (f64::from(pixel % 140) + 0.5, f64::from(pixel / 140) + 0.5)) {
            let hit = rooms.scene.cast_ray(&view.ray_through([x, y]).unwrap().unwrap());
            let depth =
                hit.map_or(f64::INFINITY, |hit| (hit.position() - eye.at).dot((eye.target - eye.at).normalize()));
            let cell = (y / 100.0 * f64::from(size[1])) as u32 * size[0] + (x / 140.0 * f64::from(size[0])) as u32;
            depths[cell as usize] = depths[cell as usize].max(depth as f32);
        }
        let views = [view.clone(), view.occluder_depths(size, depths)];
        let [off, on] = [0, 1].map(|which| {
            let mut tessellator = quick();
            let frame = tessellator.frame(&rooms.scene, &views[which]).unwrap();
            kept[which] += frame.triangle_count();
            drawn(&frame, &views[which], &mut renderer())
        });
        assert_eq!(differing(&off, &on), 0, "{seed}");
    }
    assert!(kept[1] * 3 < kept[0] * 2, "{kept:?}");
}

#[test]
fn nothing_is_seen_outside_the_visible_volumes() {
    let ((scene, behind), mut tessellator) = (screened(Material::plain()), quick());
    let beyond = |z: f64, sign: f64| ConvexVolume::new([Plane::through([0.0, 0.0, z], DVec3::Z * sign).unwrap()]);
    let cases = [
        (vec![], 0, false),
        (vec![beyond(-1.0, 1.0)], 1, false),
        (vec![beyond(9.0, 1.0), beyond(-1.0, -1.0)], 0, true),
    ];
    for (volumes, screens, is_seen) in cases {
        let frame = tessellator.frame(&scene, &from(0.0).visible_volumes(volumes)).unwrap();
        assert_eq!(
            (frame.pieces().filter(|it| it.polygon() != behind).count(), shows(&frame, behind)),
            (screens, is_seen)
        );
    }
}

#[test]
fn a_hidden_polygon_is_not_drawn_hides_nothing_and_casts() {
    let ((scene, behind), mut tessellator) =
        (screened(Material::new(rough_map(&mut Rng::with_seed(0), 40, 40))), quick());
    let screen = scene.polygons().next().unwrap().0;
    let view = from(0.0).occlusion(true).sun_shadow_view([0.1, 0.2, 1.0]);
    for is_hidden in [false, true, false, true] {
        let frame = tessellator.frame(&scene, &view.clone().hidden_polygons(is_hidden.then_some(screen))).unwrap();
        assert_eq!([shows(&frame, screen), shows(&frame, behind)], [!is_hidden, is_hidden]);
        assert!(frame.pieces().any(|piece| piece.polygon() == screen && piece.is_in_shadow_view(0)));
    }
}

#[test]
fn a_surface_of_a_model_is_hidden_with_all_its_polygons() {
    let (mut scene, mut wall) = (Scene::new(), Mesh::new());
    let material = scene.add_material(Material::new(rough_map(&mut Rng::with_seed(0), 40, 40))).unwrap();
    wall.positions = vec![[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    wall.uvs = wall.positions.iter().map(|at| [at[0], at[1]]).collect();
    wall.triangles = vec![[0, 1, 2], [0, 2, 3]];
    let model = scene.add_model(Model::from_meshes([(&wall, material)]).unwrap()).unwrap();
    for (indices, is_seen) in [(&[0][..], true), (&[1, 7], true), (&[1, 0, 7], false)] {
        let view = from(0.0).hidden_polygons(indices.iter().map(|&index| model.polygon(index)));
        assert_eq!(quick().frame(&scene, &view).unwrap().piece_count() > 0, is_seen);
    }
}

#[test]
fn unusable_settings_are_refused() {
    let (scene, _) = screened(Material::plain());
    let cases = [
        (from(0.0).occluder_depths([3, 2], [1.0; 5]), "5 occluder depths"),
        (from(0.0).occluder_depths([0, 0], []), "0 occluder depths"),
        (from(0.0).visible_volumes(vec![ConvexVolume::default(); limits::VISIBLE_VOLUMES + 1]), "visible volumes"),
        (from(0.0).shadow_distance(f64::NAN), "shadow distance"),
        (from(0.0).lamp_shadow_view([f64::NAN; 3], 1.0), "lamp position"),
        (from(0.0).lamp_shadow_view([0.0; 3], -1.0), "lamp range"),
    ];
    for (view, words) in cases {
        let error = quick().frame(&scene, &view).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
