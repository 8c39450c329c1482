//! Rays find the nearest of the surface's triangles, and those are where the tessellator puts its own.

use basrelief::glam::{DVec2, DVec3, Vec2, Vec3};
use basrelief::raster::{Background, Picture, Renderer};
use basrelief::{HeightMap, Material, Mesh, Polygon, Ray, Scene, Tessellator, View};
use fastrand::Rng;

use super::*;

/// A bake is exact at the samples but may use either diagonal of a cell. On these waves the two differ by this much.
const TWIST: f64 = 0.004;

/// Rays from outside and from within the relief, at triangles of every size, and some along the axes.
fn rays_at(rng: &mut Rng, triangles: &[Corners], count: usize) -> Vec<Ray> {
    let aimed = |index: usize| {
        let triangle = triangles[rng.usize(..triangles.len())];
        let direction = match index % 5 {
            0 => DVec3::AXES[rng.usize(..3)] * [1.0, -1.0][rng.usize(..2)],
            1 => (triangle[1] - triangle[0]).normalize() + any_direction(rng) * 0.1,
            _ => any_direction(rng),
        };
        ray(any_point_on(rng, triangle) - direction * [5.0, 0.3, 0.02][index % 3], direction)
    };
    (0..count).map(aimed).collect()
}

/// `triangles` must be all the triangles of the scene.
pub fn assert_nearest(name: &str, scene: &Scene, triangles: &[Corners], ray: &Ray) {
    let (found, [earliest, latest]) = (cast(scene, ray), [1e-7, -1e-7].map(|spare| nearest(triangles, ray, spare)));
    assert!(earliest - 1e-7 <= found && found <= latest + 1e-7, "{name}: {ray:?} at {found}, not {latest}");
    assert_eq!(scene.is_blocked(ray), found.is_finite(), "{name}: {ray:?}");
    assert!(!scene.is_blocked(&ray.range(0.0, found * 0.999).unwrap()), "{name}: {ray:?}");
}

#[test]
fn rays_find_the_nearest_triangle() {
    let mut rng = Rng::with_seed(1);
    for (name, scene) in
        models::all(&noise(1, 13, 10)).chain(models::all(&waves(40, 36))).chain(models::awkward(&noise(1, 13, 10)))
    {
        let triangles = triangles_in(&scene, &everywhere());
        for ray in rays_at(&mut rng, &triangles, 30) {
            assert_nearest(name, &scene, &triangles, &ray);
        }
    }
}

/// The search's bounding volumes miss no triangle, however small it is or wherever a mitre has moved it.
#[test]
fn any_triangle_can_be_hit() {
    let mut rng = Rng::with_seed(2);
    for (name, scene) in models::all(&noise(2, 21, 18)).chain(models::awkward(&noise(2, 21, 18))) {
        let triangles = triangles_in(&scene, &everywhere());
        for triangle in (0..800).map(|_| triangles[rng.usize(..triangles.len())]).collect::<Vec<Corners>>() {
            let (point, direction) = (any_point_on(&mut rng, triangle), any_direction(&mut rng));
            if area(triangle).dot(direction).abs() > 1e-9 {
                let ray = Ray::between(point - direction * 1e-5, point + direction * 1e-5).unwrap();
                assert!(scene.is_blocked(&ray), "{name}: {ray:?} misses {triangle:?}");
            }
        }
    }
}

/// Large enough for several levels of the pyramid, against triangles that are written out here.
#[test]
fn terrain_is_two_triangles_a_cell() {
    let mut rng = Rng::with_seed(3);
    let height = |x: u32, z: u32| (x as f32 * 0.07).sin() * (z as f32 * 0.11).cos() * 9.0 + ((x * z) % 7) as f32 * 0.1;
    let map = HeightMap::from_fn(150, 83, height).unwrap();
    let scene = scene_of([Polygon::terrain(&map, [2.0, 3.0])], Material::terrain(map));
    let at = |x: u32, z: u32| DVec3::new(f64::from(x) * 2.0, height(x, z).into(), f64::from(z) * 3.0);
    let cells = (0..149).flat_map(|x| (0..82).map(move |z| [at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)]));
    let triangles: Vec<Corners> = cells.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let (bounds, mut hits) = (scene.bounds().unwrap(), 0);
    for _ in 0..400 {
        let direction = any_point(&mut rng, bounds) - any_point(&mut rng, bounds);
        let ray = ray(any_point(&mut rng, bounds) - direction * rng.f64(), direction);
        let (found, expected) = (cast(&scene, &ray), nearest(&triangles, &ray, 0.0));
        assert!(found == expected || (found - expected).abs() < 1e-8, "{ray:?} at {found}, not {expected}");
        hits += usize::from(found.is_finite());
    }
    assert!((100..390).contains(&hits), "{hits}");
}

fn distance_from(point: DVec3, [a, b, c]: Corners) -> f64 {
    let (edges, normal) = ([(a, b), (b, c), (c, a)], area([a, b, c]));
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal.normalize()).abs();
    }
    let share = |from: DVec3, to: DVec3| ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    edges.iter().map(|&(from, to)| point.distance(from.lerp(to, share(from, to)))).fold(f64::INFINITY, f64::min)
}

#[test]
fn the_surface_is_that_of_a_bake_at_tolerance_zero() {
    let mut rng = Rng::with_seed(4);
    let mut failures = Vec::new();
    for (name, scene) in models::all(&waves(32, 28)) {
        let bake = baked(&scene);
        let gap = |point: DVec3, triangles: &[Corners]| {
            let near = triangles.iter().filter(|&&corners| {
                corners[0].distance(point) < corners[0].distance(corners[1]).max(corners[0].distance(corners[2])) + 0.1
            });
            near.map(|&corners| distance_from(point, corners)).fold(f64::INFINITY, f64::min)
        };
        let mut worst = [0.0_f64; 2];
        for ray in rays_at(&mut rng, &bake, 60) {
            if let Some(hit) = scene.cast_ray(&ray) {
                worst[0] = worst[0].max(gap(hit.position(), &bake));
            }
            let point = ray.at(nearest(&bake, &ray, 0.0));
            if point.is_finite() {
                worst[1] = worst[1].max(gap(point, &triangles_in(&scene, &Aabb::new(point, point).padded(0.02))));
            }
        }
        // A bevel ends beside a hole at its last vertex, which may be where either diagonal crosses the edge.
        let allowed = if name == "holes" { 2.0 * TWIST } else { TWIST };
        if worst[0] > allowed || worst[1] > allowed {
            failures.push((name, worst));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn hits_have_the_normals_and_texture_coordinates_of_a_frame() {
    let simple = ["terrain", "repeated", "mirrored", "clamped", "inverted", "leaning", "bent", "faded wall"];
    for (name, scene) in models::open(&waves(24, 20)).into_iter().filter(|(name, _)| simple.contains(name)) {
        let view = View::look_at([0.5, 3.0, 3.0], [0.0; 3], [4000, 4000]).pixel_error(1e-3).culling(false);
        let (mut tessellator, mut mesh) = (Tessellator::new(), Mesh::new());
        let (mut alike, mut total) = (0, 0);
        let mut known = std::collections::HashSet::new();
        for piece in tessellator.frame(&scene, &view).unwrap().pieces() {
            piece.expand_into([0.0; 3], &mut mesh);
            let material = piece.material();
            // Seams repeat the vertices of patches.
            for index in (0..mesh.positions.len()).filter(|&it| known.insert(mesh.positions[it].map(f32::to_bits))) {
                let [position, normal] = [mesh.positions[index], mesh.normals[index]].map(|v| Vec3::from(v).as_dvec3());
                // On the outline, rounding to `f32` may leave a vertex just beside the surface.
                let through = Ray::between(position + normal * 0.01, position - normal * 0.01).unwrap();
                let hit = scene.cast_ray(&through).filter(|h| h.material() == material);
                // Where a fade ends there is a crease, and either side's normal is right.
                let is_smooth = name != "faded wall" || (position.y - 0.4).abs() > 1e-5;
                total += usize::from(is_smooth);
                if let Some(hit) = hit {
                    assert!((hit.distance() - 0.01).abs() < TWIST, "{name}: {hit:?}");
                    assert!(hit.uv().distance(Vec2::from(mesh.uvs[index]).as_dvec2()) < TWIST, "{name}: {hit:?}");
                    assert!(hit.face_normal().dot(hit.normal()) > 0.5, "{name}: {hit:?}");
                    alike += usize::from(is_smooth && hit.normal().distance(normal) < 0.01);
                }
            }
        }
        assert!(alike * 10 > total * 8, "{name}: {alike} of {total}");
    }
}

#[test]
fn picking_agrees_with_the_picture() {
    let views = [
        View::look_at([2.5, 2.0, 4.0], [0.0; 3], [96, 72]),
        View::look_at([-3.0, 1.0, 2.0], [0.0; 3], [96, 72]).orthographic(5.0),
        View::look_at([2.5, 2.0, 4.0], [0.0; 3], [96, 72])
            .clip_plane(basrelief::geometry::Plane::new([-1.0, 0.0, 0.0], 0.4).unwrap()),
    ];
    let covered = |scene: &Scene, view: &View| {
        let mut picture = Picture::new(96, 72).unwrap();
        let mut renderer = Renderer::new().background(Background::Transparent);
        renderer.draw(&Tessellator::new().frame(scene, view).unwrap(), &mut picture).unwrap();
        picture
    };
    let chosen = ["bevelled cube", "mitred cube", "ball", "holes"];
    for (name, scene) in models::all(&waves(32, 28)).filter(|(name, _)| chosen.contains(name)) {
        for view in views.clone().map(|view| view.pixel_error(0.1)) {
            let picture = covered(&scene, &view);
            let picks = |at: DVec2| view.ray_through(at).unwrap().is_some_and(|ray| scene.is_blocked(&ray));
            let (mut drawn, mut wrong) = (0, 0);
            for (x, y) in (0..96 * 72).map(|index| (index % 96, index / 96)) {
                let (shown, middle) = (picture.get(x, y).unwrap()[3] > 0, DVec2::new(x.into(), y.into()) + 0.5);
                let around = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
                drawn += usize::from(shown);
                wrong += usize::from(around.iter().all(|&step| picks(middle + step * 0.25) != shown));
            }
            // Where a hole meets a seam, a frame ends the strip at the nearest vertices that it has.
            assert!(
                drawn > 200 && wrong <= drawn / 200 * usize::from(name == "holes"),
                "{name}: {wrong} of {drawn} in {view:?}"
            );
        }
    }
}
