//! Relief with its own mapping, or scaled by a mask, a relative depth, a hold or the depth limit.

use basrelief::glam::{DQuat, DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::printable::{block, corners, faults};
use super::world::*;

/// The heights of every triangle that is over or under a point, each with whether it faces up.
pub fn crossings(triangles: &[[DVec3; 3]], at: DVec2) -> Vec<(f64, bool)> {
    let crossing = |corners: &[DVec3; 3]| {
        let [a, b, c] = corners.map(|corner| DVec2::new(corner.x, corner.z) - at);
        let shares = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let weights = shares / shares.element_sum();
        (weights.is_finite() && weights.min_element() >= -1e-6)
            .then(|| (weights.dot(corners.map(|corner| corner.y).into()), shares.element_sum() < 0.0))
    };
    triangles.iter().filter_map(crossing).collect()
}

pub fn top(triangles: &[[DVec3; 3]], at: DVec2) -> f64 {
    crossings(triangles, at).into_iter().filter(|it| it.1).map(|it| it.0).reduce(f64::max).expect("a surface")
}

fn bottom(triangles: &[[DVec3; 3]], at: DVec2) -> f64 {
    crossings(triangles, at).into_iter().filter(|it| !it.1).map(|it| it.0).reduce(f64::min).expect("a surface")
}

fn floor(size: DVec2, repeats: DVec2) -> Polygon {
    Polygon::quad(DVec3::Z * size.y, DVec3::X * size.x, DVec3::NEG_Z * size.y, repeats)
}

/// The texture coordinates of `floor`'s corners.
const UNIT: [DVec2; 4] = [DVec2::Y, DVec2::ONE, DVec2::X, DVec2::ZERO];

fn close_frame(scene: &Scene) -> Vec<[DVec3; 3]> {
    let view = View::look_at([0.5, 0.6, 2.0], [0.5, 0.0, 0.5], [1000, 1000]).pixel_error(0.2).culling(false);
    triangles(&whole(&quick().frame(scene, &view).unwrap())).map(|it| it.map(|corner| corner.as_dvec3())).collect()
}

/// A bake, a frame and rays all put each sample of `map`, which repeats twice over the unit floor, at `height`.
#[track_caller]
fn assert_heights(scene: &Scene, map: &HeightMap, height: impl Fn(DVec2, f64) -> f64) {
    let baked = Baker::new().tolerance(0.001).effort(Effort::Fast).bake(scene).unwrap();
    let (bake, frame) = (corners(&baked), close_frame(scene));
    for (x, y) in (0..2 * map.width()).flat_map(|x| (0..2 * map.height()).map(move |y| (x, y))).step_by(5) {
        let at = (DVec2::new(x.into(), y.into()) + 0.5) / DVec2::new(map.width().into(), map.height().into()) / 2.0;
        let truth = height(at, map.get(x % map.width(), y % map.height()).unwrap().into());
        assert!((top(&bake, at) - truth).abs() <= baked.error() + 1e-6, "bake at {at}");
        assert!((top(&frame, at) - truth).abs() <= 0.001, "frame at {at}");
        assert!((scene.ground_at(at.x, at.y).unwrap().position().y - truth).abs() <= 1e-5, "ray at {at}");
    }
}

fn scene_of(material: Material, polygons: impl IntoIterator<Item = Polygon>, hold: Hold) -> Scene {
    let mut scene = Scene::new();
    let id = scene.add_material(material).unwrap();
    scene.add_model(Model::new(polygons.into_iter().map(|it| (it, id))).unwrap().hold(hold).unwrap()).unwrap();
    scene
}

fn rough() -> (HeightMap, Material) {
    let map = rough_map(&mut Rng::with_seed(1), 20, 16);
    (map.clone(), Material::new(map).height_scale(0.1))
}

#[test]
fn the_height_map_has_its_own_coordinates_and_the_colour_keeps_its() {
    let (map, material) = rough();
    let palette = floor(DVec2::ONE, DVec2::ONE).uvs([[0.3, 0.7]; 4]).height_uvs(UNIT.map(|uv| uv * 2.0));
    let scaled = material.clone().wrap(Wrap::Clamp).height_uv_transform([2.0, 0.0], [0.0, 2.0], [0.0; 2]);
    let scaled = scaled.height_wrap(Wrap::Repeat, Wrap::Repeat);
    type Mapping = fn(DVec2) -> DVec2;
    let cases: [(Material, Polygon, Mapping); 2] =
        [(material, palette, |_| DVec2::new(0.3, 0.7)), (scaled, floor(DVec2::ONE, DVec2::ONE), |at| at)];
    for (material, polygon, color) in cases {
        let scene = scene_of(material, [polygon], Hold::new());
        assert_heights(&scene, &map, |_, value| (value - 0.5) * 0.1);
        let mut tessellator = quick();
        let frame = tessellator.frame(&scene, &Eye::new([0.5, 1.0, 1.5], [0.5, 0.0, 0.5]).view()).unwrap();
        let (mut positions, mut own) = (vec![[0.0; 3]; frame.vertex_count()], vec![[0.0; 2]; frame.vertex_count()]);
        let mut uvs = own.clone();
        frame.expand(&mut Buffers::without_triangles(&mut positions).uvs(&mut uvs).height_uvs(&mut own)).unwrap();
        for (([x, _, z], uv), own) in positions.into_iter().zip(uvs).zip(own) {
            let [at, uv, own] = [[x, z], uv, own].map(|it| DVec2::from(it.map(f64::from)));
            assert!(uv.distance(color(at)) < 1e-5 && own.distance(at * 2.0) < 1e-5, "{at} {uv} {own}");
        }
    }
}

#[test]
fn holes_cannot_be_cut_in_a_map_that_lies_apart() {
    let leaves = rough().1.color_map(ColorMap::from_rgba8(1, 1, [0; 4]).unwrap()).alpha_cutoff(0.5);
    let mut scene = Scene::new();
    assert!(scene.add_material(leaves.clone().height_wrap(Wrap::Clamp, Wrap::Clamp)).is_err());
    let id = scene.add_material(leaves).unwrap();
    let error = scene.add_polygon(floor(DVec2::ONE, DVec2::ONE).height_uvs(UNIT), id).unwrap_err();
    assert!(error.to_string().contains("alpha cutoff"), "{error}");
}

#[test]
fn a_mask_scales_the_relief_and_saves_triangles() {
    let (map, material) = rough();
    let masked =
        |mask: [f64; 4]| scene_of(material.clone(), [floor(DVec2::ONE, DVec2::splat(2.0)).mask(mask)], Hold::new());
    assert_heights(&masked([0.25, 1.0, 0.75, 0.0]), &map, |at, value| {
        (value - 0.5) * 0.1 * (0.75 * at.x + 0.25 * at.y)
    });
    assert_heights(&masked([0.1; 4]), &map, |_, value| (value - 0.5) * 0.01);
    let count = |mask: f64| Baker::new().tolerance(0.001).bake(&masked([mask; 4])).unwrap().triangle_count();
    assert!(count(0.1) * 2 < count(1.0) && count(0.0) == 2, "{:?}", [0.0, 0.1, 1.0].map(count));
    let mut scene = Scene::new();
    let id = scene.add_material(material).unwrap();
    assert!(scene.add_polygon(floor(DVec2::ONE, DVec2::ONE).mask([0.0, 1.5, 0.0, 0.0]), id).is_err());
}

#[test]
fn a_relative_depth_follows_the_width_of_a_repeat() {
    let (map, material) = rough();
    // Its texels are 1/40 wide and 1/32 high.
    for (at_most, scale) in [(1.0, 0.05), (0.02, 0.02), (-1.0, -0.05)] {
        let scene = scene_of(
            material.clone().relative_depth(0.1, at_most),
            [floor(DVec2::ONE, DVec2::splat(2.0))],
            Hold::new(),
        );
        assert_heights(&scene, &map, |_, value| (value - 0.5) * scale);
    }
}

#[test]
fn a_relative_depth_leaves_no_step_on_a_curved_surface() {
    let mut world = World::default();
    let look = world.look(level_map(1.0), 1.0, 0.0, Wrap::Repeat);
    world.sphere(&look, DQuat::IDENTITY, 1.0);
    world.scene.set_material(look.id, Material::new(level_map(1.0)).midlevel(0.0).relative_depth(0.05, 1.0)).unwrap();
    let triangles = corners(&Baker::new().tolerance(0.002).bake(&world.scene).unwrap());
    let facing = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).normalize().dot(a.normalize());
    let walls = triangles.iter().filter(|it| facing(it) < 0.3).map(|[a, b, c]| (b - a).cross(c - a).length());
    assert!(walls.sum::<f64>() < 0.02 && triangles.iter().flatten().any(|corner| corner.length() > 1.1));
}

#[test]
fn held_faces_and_borders_are_as_plain_and_the_middle_has_all_its_relief() {
    let (map, material) = rough();
    let ramp = |distance: f64| (distance / 0.25).min(1.0);
    let held = |hold: Hold| scene_of(material.clone(), [floor(DVec2::ONE, DVec2::splat(2.0))], hold.width(0.25));
    let ends = held(Hold::new().low_faces([true, true, false]).high_faces([false, false, true]));
    assert_heights(&ends, &map, |at, value| (value - 0.5) * 0.1 * ramp(at.x.min(1.0 - at.y)));
    let rim = held(Hold::new().open_borders(true));
    assert_heights(&rim, &map, |at, value| (value - 0.5) * 0.1 * ramp(at.min(1.0 - at).min_element()));
}

#[test]
fn nothing_crosses_a_held_face_and_that_face_is_whole() {
    for seed in 0..12 {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::new());
        let id = scene.add_material(rough().1.midlevel(rng.f64())).unwrap();
        let hold = Hold::new().low_faces([true, false, false]).high_faces([true, false, false]);
        let wall = Model::new(block(rng, DVec3::new(2.0, 1.0, 0.5), DQuat::IDENTITY, &[id])).unwrap();
        scene.add_model(wall.hold(hold).unwrap()).unwrap();
        let triangles = corners(&Baker::new().effort(Effort::Fast).bake(&scene).unwrap());
        assert!(triangles.iter().flatten().all(|corner| (-1e-6..2.000_001).contains(&corner.x)), "{seed}");
        for x in [0.0, 2.0] {
            let end = triangles.iter().filter(|corners| corners.iter().all(|corner| (corner.x - x).abs() < 1e-6));
            let area = end.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f64>();
            assert!((area - 0.5).abs() < 1e-4, "{seed}: {area}");
        }
    }
}

#[test]
fn the_open_border_of_a_curved_piece_stays_where_it_was() {
    let point = |column: u32, row: u32| {
        let (around, down) = (f64::from(column % 12) * std::f64::consts::TAU / 12.0, 0.5 + f64::from(row) * 0.25);
        DVec3::new(down.sin() * around.cos(), down.cos(), -down.sin() * around.sin())
    };
    let halves = [[(0, 0), (0, 1), (1, 1)], [(0, 0), (1, 1), (1, 0)]];
    let dome =
        (0..48).flat_map(|cell| halves.map(|half| half.map(|(x, y)| (cell % 12 + x, cell / 12 + y)))).map(|corners| {
            let points = corners.map(|(column, row)| point(column, row));
            Polygon::new(points).normals(points).uvs(corners.map(|(x, y)| [f64::from(x) / 4.0, f64::from(y) / 4.0]))
        });
    let scene = scene_of(rough().1.midlevel(0.0), dome, Hold::new().open_borders(true));
    let baked = Baker::new().effort(Effort::Fast).bake(&scene).unwrap();
    let open = open_edges(baked.meshes().map(|it| it.1));
    let off_rim = |end: DVec3| {
        let edges = [0, 4].into_iter().flat_map(|row| (0..12).map(move |it| [point(it, row), point(it + 1, row)]));
        edges.map(|[a, b]| (end - a).reject_from(b - a).length()).fold(1.0, f64::min)
    };
    assert!(open.len() >= 24 && open.iter().flatten().all(|end| off_rim(end.as_dvec3()) < 1e-4));
    assert!(corners(&baked).iter().flatten().any(|corner| corner.length() > 1.04));
}

#[test]
fn relief_never_passes_through_a_plate_and_does_not_vanish() {
    for seed in 0..16 {
        let (rng, mut scene) = (&mut Rng::with_seed(seed), Scene::new());
        let (thickness, midlevel) = (between(rng, -8.0, -4.0).exp2(), [0.5, 1.0, 0.7][seed as usize % 3]);
        let id =
            scene.add_material(Material::new(rough_map(rng, 24, 24)).height_scale(0.1).midlevel(midlevel)).unwrap();
        let plate = Model::new(block(rng, DVec3::new(1.0, thickness, 1.0), DQuat::IDENTITY, &[id])).unwrap();
        scene.add_model(plate.hold(Hold::new().low_faces([seed % 2 == 0, false, false])).unwrap()).unwrap();
        let baker = Baker::new().tolerance(thickness / 40.0).effort(Effort::Fast);
        let (limited, unlimited) =
            (baker.bake(&scene).unwrap(), baker.clone().limit_depth(false).bake(&scene).unwrap());
        let spots: Vec<DVec2> = (0..150).map(|_| DVec2::new(rng.f64(), rng.f64()) * 0.8 + 0.1).collect();
        let range = |triangles: &[[DVec3; 3]]| {
            let gaps = spots.iter().map(|&at| top(triangles, at) - bottom(triangles, at));
            gaps.fold([f64::MAX, f64::MIN], |[low, high], gap| [low.min(gap), high.max(gap)])
        };
        let [least, most] = range(&corners(&limited));
        assert!(least >= 0.19 * thickness && most - least > 0.1 * thickness, "{seed}: {least} {most} {thickness}");
        assert!(range(&corners(&unlimited))[0] < least && faults(corners(&limited)) == [0, 0], "{seed}");

        scene.limit_depth();
        assert_eq!(baker.clone().limit_depth(false).bake(&scene).unwrap(), limited, "{seed}");
        assert!(range(&close_frame(&scene))[0] > 0.0, "{seed}");
        let fine = corners(&baker.clone().tolerance(0.0).bake(&scene).unwrap());
        for &at in &spots[..20] {
            // Between samples, the two surfaces may split a cell along different diagonals.
            assert!((scene.ground_at(at.x, at.y).unwrap().position().y - top(&fine, at)).abs() < 0.02, "{seed}");
        }
    }
}

#[test]
fn the_limit_holds_only_near_the_thin_spot_and_never_for_another_solid() {
    let sunken = Material::new(level_map(0.0)).height_scale(0.05).midlevel(1.0);
    let ground = floor(DVec2::splat(16.0), DVec2::splat(4.0));
    let niche = Polygon::quad([3.0, -0.04, 3.0], DVec3::X, DVec3::Z, [1.0; 2]);
    let triangles =
        corners(&Baker::new().bake(&scene_of(sunken.clone(), [ground.clone(), niche], Hold::new())).unwrap());
    for at in [[3.0, 3.0], [3.5, 3.5], [4.0, 3.2]].map(DVec2::from) {
        assert!(top(&triangles, at) >= -0.0161 - 1e-3 && bottom(&triangles, DVec2::splat(3.5)) < -0.02, "{at}");
    }
    assert!([[9.0, 3.5], [12.0, 12.0], [0.2, 9.0]].iter().all(|&at| (top(&triangles, at.into()) + 0.05).abs() < 1e-3));

    let mut scene = scene_of(sunken, [ground], Hold::new());
    let plain = scene.add_material(Material::plain()).unwrap();
    let pillar = block(&mut Rng::with_seed(0), DVec3::ONE, DQuat::IDENTITY, &[plain]);
    scene
        .add_model(Model::new(pillar.into_iter().map(|(it, id)| (it.translate([3.0, -0.01, 3.0]), id))).unwrap())
        .unwrap();
    assert_eq!(Baker::new().bake(&scene).unwrap(), Baker::new().limit_depth(false).bake(&scene).unwrap());
}

#[test]
fn a_rail_keeps_half_its_thickness() {
    let mut scene = Scene::new();
    let id = scene.add_material(Material::new(level_map(0.0)).height_scale(0.05).midlevel(1.0)).unwrap();
    let rail = block(&mut Rng::with_seed(0), DVec3::new(2.0, 0.04, 0.04), DQuat::IDENTITY, &[id]);
    scene.add_model(Model::new(rail).unwrap()).unwrap();
    let (triangles, middle) = (corners(&Baker::new().tolerance(1e-4).bake(&scene).unwrap()), DVec2::new(1.0, 0.02));
    assert!((top(&triangles, middle) - bottom(&triangles, middle) - 0.02).abs() < 5e-4);
}

#[test]
fn the_back_of_a_double_sided_sheet_is_drawn_lit_and_picked() {
    let picture = |double_sided: bool, y: f64| {
        let scene = scene_of(
            rough().1.height_scale(0.01).double_sided(double_sided),
            [floor(DVec2::ONE, DVec2::ONE)],
            Hold::new(),
        );
        let (view, mut tessellator) = (View::look_at([0.5, y, 0.6], [0.5, 0.0, 0.5], [64, 64]), quick());
        let renderer =
            raster::Renderer::new().mode(raster::ViewMode::Normals).background(raster::Background::Transparent);
        let mut picture = raster::Picture::new(64, 64).unwrap();
        { renderer }.draw(&tessellator.frame(&scene, &view).unwrap(), &mut picture).unwrap();
        let greens: Vec<u8> = picture.as_bytes().chunks(4).filter(|pixel| pixel[3] > 0).map(|pixel| pixel[1]).collect();
        (greens, scene.cast_ray(&view.ray_through([32.0, 32.0]).unwrap().unwrap()).is_some())
    };
    let ((above, _), (below, is_picked)) = (picture(true, 2.0), picture(true, -2.0));
    assert!(above.len() > 500 && above.len().abs_diff(below.len()) < 30 && is_picked);
    assert!(above.iter().all(|&green| green > 230) && below.iter().all(|&green| green < 25));
    assert_eq!(picture(false, -2.0), (Vec::new(), false));
}

#[test]
fn a_cavity_is_the_far_side_of_the_wall_around_it() {
    let mut scene = Scene::new();
    let id = scene.add_material(Material::new(level_map(0.0)).height_scale(0.05).midlevel(1.0)).unwrap();
    let cube = |side: f64| block(&mut Rng::with_seed(0), DVec3::splat(side), DQuat::IDENTITY, &[id]);
    let inverted = |(polygon, id): (Polygon, MaterialId)| {
        let corners: Vec<DVec3> = polygon.corners().map(|corner| corner + 0.01).collect();
        let uvs = corners.iter().rev().map(|it| DVec2::new(it.x + 0.7 * it.z, it.y + 0.4 * it.z));
        (Polygon::new(corners.iter().rev().copied()).uvs(uvs), id)
    };
    scene.add_model(Model::new(cube(1.0).into_iter().chain(cube(0.98).into_iter().map(inverted))).unwrap()).unwrap();
    let mut layers = crossings(&corners(&Baker::new().tolerance(1e-4).bake(&scene).unwrap()), DVec2::new(0.4, 0.55));
    layers.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(layers.iter().map(|layer| layer.1).collect::<Vec<_>>(), [false, true, false, true]);
    assert!(layers[1].0 - layers[0].0 > 0.0017 && layers[3].0 - layers[2].0 > 0.0017, "{layers:?}");
}
