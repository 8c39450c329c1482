use basrelief::ErrorKind;
use basrelief::geometry::*;
use basrelief::glam::dcamera::rh::proj::{directx, opengl, vulkan};
use basrelief::glam::dcamera::rh::view::look_at_mat4;
use basrelief::glam::{DMat4, DVec3, DVec4};
use fastrand::Rng;

use super::random;

/// One camera, given to the library in both forms, with its raw parameters for the test.
struct Camera {
    view: DMat4,
    matrix: DMat4,
    space: ClipSpace,
    frustums: [Frustum; 2],
    scale: f64,
    /// Half the view's height is the first plus the second times the depth.
    spread: [f64; 2],
    aspect: f64,
    depth: [f64; 2],
}

impl Camera {
    fn new(rng: &mut Rng) -> Self {
        use ClipSpace::{MinusOneToOne, ZeroToOne};
        let scale = random::scale(rng);
        let [eye, target, up] = [(); 3].map(|_| random::point(rng) * scale);
        let (fov, aspect, near, far) = (0.5 + 2.0 * rng.f64(), 0.5 + rng.f64(), scale * 0.1, scale * (1.0 + rng.f64()));
        let (h, w, endless) = (scale / 2.0, scale / 2.0 * aspect, f64::INFINITY);
        let (projection, space, depth) = [
            (directx::perspective(fov, aspect, near, far), ZeroToOne, [near, far]),
            (directx::perspective(fov, aspect, far, near), ZeroToOne, [near, far]),
            (vulkan::perspective(fov, aspect, near, far), ZeroToOne, [near, far]),
            (opengl::perspective(fov, aspect, near, far), MinusOneToOne, [near, far]),
            (opengl::perspective(fov, aspect, far, near), MinusOneToOne, [near, far]),
            (directx::perspective_infinite(fov, aspect, near), ZeroToOne, [near, endless]),
            (directx::perspective_infinite_reverse(fov, aspect, near), ZeroToOne, [near, endless]),
            (directx::orthographic(-w, w, -h, h, -near, far), ZeroToOne, [-near, far]),
            (directx::orthographic(-w, w, -h, h, far, near), ZeroToOne, [near, far]),
            (opengl::orthographic(-w, w, -h, h, near, far), MinusOneToOne, [near, far]),
        ][rng.usize(..10)];
        let (direct, spread) = if projection.w_axis.w == 0.0 {
            (Frustum::perspective(eye, target, up, fov, aspect, depth[0]..depth[1]), [0.0, (fov / 2.0).tan()])
        } else {
            (Frustum::orthographic(eye, target, up, scale, aspect, depth[0]..depth[1]), [h, 0.0])
        };
        let view = look_at_mat4(eye, target, up.normalize());
        let matrix = projection * view;
        let frustums = [direct.unwrap(), Frustum::from_matrix(matrix, space).unwrap()];
        Self { view, matrix, space, frustums, scale, spread, aspect, depth }
    }

    fn sees(&self, point: DVec3) -> bool {
        let DVec3 { x, y, z } = self.view.transform_point3(point);
        let half = self.spread[0] - z * self.spread[1];
        (self.depth[0]..self.depth[1]).contains(&-z) && y.abs() < half && x.abs() < half * self.aspect
    }

    fn point_nearby(&self, rng: &mut Rng) -> DVec3 {
        self.view.inverse().transform_point3((random::point(rng) * 1.5 - DVec3::Z * 0.7) * self.scale)
    }
}

#[test]
fn every_projection_gives_the_volume_that_the_camera_sees() {
    let (mut rng, mut seen) = (Rng::with_seed(1), 0);
    for _ in 0..1_000 {
        let camera = Camera::new(&mut rng);
        for frustum in &camera.frustums {
            assert_eq!(frustum.planes().len(), if camera.depth[1].is_finite() { 6 } else { 5 });
            for _ in 0..50 {
                let point = camera.point_nearby(&mut rng);
                assert_eq!(frustum.contains(point, 0.0), camera.sees(point));
                seen += usize::from(camera.sees(point));
            }
        }
    }
    assert!(seen > 10_000, "{seen}");
}

#[test]
fn clipped_polygons_hold_what_is_seen_in_world_and_homogeneous_space() {
    let (mut rng, mut seen) = (Rng::with_seed(2), 0);
    // Each vertex carries its place in the triangle, where the result can be tested in two dimensions.
    let places = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
    for _ in 0..3_000 {
        let camera = Camera::new(&mut rng);
        let corners @ [a, b, c] = [(); 3].map(|_| camera.point_nearby(&mut rng));
        let mut world: Vec<_> = corners.into_iter().zip(places).collect();
        let mut projected: Vec<_> = world.iter().map(|&(p, place)| (camera.matrix * p.extend(1.0), place)).collect();
        camera.frustums[rng.usize(..2)].clip_polygon(&mut world, 0.0, &mut Vec::new());
        camera.space.clip_polygon(&mut projected, |vertex| vertex.0, &mut Vec::new());
        assert!(world.len() <= 9 && projected.len() <= 9 && projected.iter().all(|vertex| vertex.0.w > 0.0));

        let outlines: [Vec<_>; 2] = [world.iter().map(|v| v.1).collect(), projected.iter().map(|v| v.1).collect()];
        for _ in 0..20 {
            let (u, v) = (rng.f64(), rng.f64());
            let expected = u + v < 1.0 && camera.sees(a + (b - a) * u + (c - a) * v);
            assert!(outlines.iter().all(|outline| point_in_polygon([u, v], outline) == expected));
            seen += usize::from(expected);
        }
    }
    assert!(seen > 5_000, "{seen}");
}

#[test]
fn clipped_segments_hold_what_is_seen_in_world_and_homogeneous_space() {
    let (mut rng, mut seen) = (Rng::with_seed(3), 0);
    for _ in 0..3_000 {
        let camera = Camera::new(&mut rng);
        let ends = [0.0, 1.0].map(|t: f64| (camera.point_nearby(&mut rng), t));
        let world = camera.frustums[rng.usize(..2)].clip_segment(ends, 0.0).map(|[a, b]| a.1..b.1);
        let projected = ends.map(|(point, t)| (camera.matrix * point.extend(1.0), t));
        let projected = camera.space.clip_segment(projected, |end| end.0).map(|[a, b]| a.1..b.1);
        for t in (0..20).map(|_| rng.f64()) {
            let expected = camera.sees(ends[0].0.lerp(ends[1].0, t));
            assert!([&world, &projected].iter().all(|kept| kept.as_ref().is_some_and(|k| k.contains(&t)) == expected));
            seen += usize::from(expected);
        }
    }
    assert!(seen > 5_000, "{seen}");
}

#[test]
fn impossible_cameras_are_refused() {
    let (eye, target, up) = (DVec3::ZERO, DVec3::NEG_Z, DVec3::Y);
    for result in [
        Frustum::perspective(eye, eye, up, 1.0, 1.0, 1.0..2.0),
        Frustum::perspective(DVec3::NAN, target, up, 1.0, 1.0, 1.0..2.0),
        Frustum::perspective(eye, up, up, 1.0, 1.0, 1.0..2.0),
        Frustum::perspective(eye, target, up, 60.0, 1.0, 1.0..2.0),
        Frustum::perspective(eye, target, up, 1.0, 0.0, 1.0..2.0),
        Frustum::perspective(eye, target, up, 1.0, 1.0, 0.0..2.0),
        Frustum::perspective(eye, target, up, 1.0, 1.0, 2.0..1.0),
        Frustum::orthographic(eye, target, up, -1.0, 1.0, 1.0..2.0),
        Frustum::orthographic(eye, target, up, 1.0, 1.0, f64::NAN..2.0),
        Frustum::from_matrix(DMat4::ZERO, ClipSpace::ZeroToOne),
        Frustum::from_matrix(DMat4::NAN, ClipSpace::ZeroToOne),
        Frustum::from_matrix(DMat4::from_diagonal(DVec4::new(1.0, 0.0, 1.0, 1.0)), ClipSpace::MinusOneToOne),
    ] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidView);
    }
}
