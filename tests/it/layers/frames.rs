//! Frames and bakes of layered ground: the bound at every sample, and no cracks.

use basrelief::glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use basrelief::*;
use fastrand::Rng;

use super::ground::*;
use crate::pipeline::engine::Engine;
use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

#[test]
fn every_sample_is_within_the_tolerance() {
    for seed in seeds(12) {
        let rng = &mut Rng::with_seed(seed);
        let (ground, mut tessellator) = (Ground::random(rng), Tessellator::new());
        let (scene, _) = ground.scene();
        for _ in 0..2 {
            let eye = ground.eye(rng);
            let frame = tessellator.frame(&scene, &eye.view().culling(false)).unwrap();
            let mesh = whole(&frame);
            let (worst, count) = ground.pixel_error(&mesh, &eye);
            assert!(
                worst <= frame.error() + 0.01 && frame.error() <= 1.0 && count > 500,
                "{seed}: {worst} in {frame:?}"
            );
            assert_eq!(ground.cracks([&mesh]), 0, "{seed}");
            let area: f64 = triangles(&mesh).map(|[a, b, c]| f64::from((b - a).cross(c - a).y) / 2.0).sum();
            assert!((area / ground.size().element_product() - 1.0).abs() < 1e-4, "{seed}: {area}");
        }
    }
}

/// The layers' depth is far below the tolerance, and the base's bilinear twist in each cell is far above it.
#[test]
fn a_base_alone_is_followed_between_its_samples() {
    for seed in seeds(8) {
        let rng = &mut Rng::with_seed(seed);
        let mut ground = Ground::random(rng);
        ground.base = Grid::new([rng.u32(3..70), rng.u32(3..70)], false, |_, _| rng.f32());
        ground.cell *= 8.0 / ground.base.size[0].max(ground.base.size[1]) as f64;
        ground.details.iter_mut().for_each(|detail| (detail.depth, detail.repeat) = (1e-4, detail.repeat / 2.0));
        ground.details.truncate(2);
        let tolerance = between(rng, -7.0, -3.0).exp2();
        let baked = Baker::new().tolerance(tolerance).bake(&ground.scene().0).unwrap();
        let (mesh, mut worst) = (baked.meshes().next().unwrap().1, 0.0_f64);
        for_each_under(mesh, ground.texel(), 0.5, |at, height| worst = worst.max((height - ground.point(at).y).abs()));
        assert!(worst <= baked.error() + 1e-4 && baked.error() <= tolerance, "{seed}: {worst} of {}", baked.error());
        assert!(worst > tolerance / 2.0 && ground.cracks([mesh]) == 0, "{seed}: {worst} of {tolerance}");
    }
}

#[test]
fn a_bake_has_the_layers() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let (ground, tolerance) = (Ground::random(rng), between(rng, 0.01, 0.04));
        let baked = Baker::new().effort(Effort::Fast).tolerance(tolerance).bake(&ground.scene().0).unwrap();
        let (mesh, mut worst) = (baked.meshes().next().unwrap().1, 0.0_f64);
        for_each_under(mesh, ground.texel(), 0.5, |at, height| worst = worst.max((height - ground.point(at).y).abs()));
        assert!(worst <= baked.error() + 1e-4 && baked.error() <= tolerance, "{seed}: {worst} of {}", baked.error());
        assert!(worst > tolerance / 2.0 && ground.cracks([mesh]) == 0, "{seed}: {worst} of {tolerance}");
    }
}

#[test]
fn prefiltering_holds_against_each_layers_own_level() {
    for seed in seeds(3) {
        let rng = &mut Rng::with_seed(seed);
        let details = [([64, 64], 1.0), ([32, 32], 1.3), ([64, 64], 2.9)]
            .map(|(size, repeat)| Detail::new(rng, size, repeat, 0.4));
        let ground = Ground { details: details.into(), softness: None, ..Ground::random(rng) };
        let (texels, middle) =
            (2 << (seed % 3), (ground.size() / 2.0).extend(ground.height(ground.size() / 2.0)).xzy());
        let (step, mut filtered) = (ground.texel() * f64::from(texels), ground.clone());
        for detail in &mut filtered.details {
            while detail.texel().x * 2.0 <= step.x * 1.000_001 {
                detail.heights = detail.heights.halved();
            }
        }
        let pixel = step.x * between(rng, 1.01, 1.99);
        let view = View::look_at(middle + DVec3::new(0.0, 50.0, 86.6), middle, SIZE).orthographic(200.0 * pixel);
        let (view, scene, mut tessellator) = (view.pixel_error(0.1), ground.scene().0, quick());
        let exact = tessellator.frame(&scene, &view).unwrap().triangle_count();
        let frame = tessellator.frame(&scene, &view.prefilter(true)).unwrap();
        let (shift, mut worst) = (0.5 / f64::from(texels), 0.0_f64);
        for_each_under(&whole(&frame), step, shift, |[x, z], height| {
            let at = (DVec2::new(x as f64, z as f64) + shift) * step;
            worst = worst.max((height - filtered.height(at)).abs() * 0.866 / pixel);
        });
        assert!(worst > 0.02 && worst <= frame.error() + 1e-3 && frame.error() <= 0.1, "{seed}: {worst} in {frame:?}");
        assert!(frame.triangle_count() * 2 < exact, "{seed}: {frame:?} against {exact}");
    }
}

#[test]
fn a_stream_stays_closed_and_comes_to_the_tolerance() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let (ground, pool, mut engine) = (Ground::random(rng), HeldPool::default(), Engine::default());
        let (scene, mut tessellator) = (ground.scene().0, pool.stream(quick()));
        let (from, to) = (ground.eye(rng), ground.eye(rng));
        for step in 0..12 {
            let eye = Eye::new(from.at.lerp(to.at, f64::from(step) / 12.0), to.target);
            engine
                .follow(&tessellator.frame(&scene, &eye.view().culling(false).prefilter(step % 6 > 2)).unwrap(), seed);
            assert_eq!(ground.cracks(engine.meshes()), 0, "{seed}, {step}");
            if rng.bool() {
                pool.run();
            }
        }
        assert!(pool.comes_to_rest(&mut tessellator, &scene, &[to.view()]), "{seed}");
        let frame = tessellator.frame(&scene, &to.view()).unwrap();
        assert!(ground.pixel_error(&whole(&frame), &to).0 <= frame.error() + 0.01 && frame.error() <= 1.0, "{seed}");
    }
}

#[test]
fn culling_and_occlusion_change_no_pixel() {
    for seed in seeds(4) {
        let rng = &mut Rng::with_seed(seed);
        let ground = Ground { scale: 2.5, ..Ground::random(rng) };
        let (scene, eye) = (ground.scene().0, Eye::new(ground.anywhere(rng) + DVec3::Y * 0.6, ground.anywhere(rng)));
        let view = eye.view().prefilter(seed % 2 == 0);
        let [all, culled] = [view.clone().culling(false), view.occlusion(true)].map(|view| {
            let mut picture = raster::Picture::new(SIZE[0], SIZE[1]).unwrap();
            raster::Renderer::new().draw(&quick().frame(&scene, &view).unwrap(), &mut picture).unwrap();
            picture
        });
        let changed =
            all.pixels().iter().zip(culled.pixels()).filter(|(a, b)| (0..3).any(|it| a[it].abs_diff(b[it]) > 2));
        assert_eq!(changed.count(), 0, "{seed}");
    }
}

#[test]
fn holes_in_the_base_stay_holes() {
    let rng = &mut Rng::with_seed(1);
    let mut ground = Ground::random(rng);
    ground.base.values[2 * ground.base.size[0] as usize + 3] = f64::NAN;
    let (scene, hole) = (ground.scene().0, DVec2::new(3.0, 2.0) * ground.cell);
    assert!(scene.ground_at(hole.x + 0.9, hole.y - 0.9).is_none() && scene.ground_at(hole.x, hole.y + 2.1).is_some());
    for height in [14.0, 200.0] {
        let view = View::look_at([0.0, height, 0.0], [5.0, 0.0, 5.0], SIZE).culling(false);
        let mesh = whole(&quick().frame(&scene, &view).unwrap());
        let area: f64 = triangles(&mesh).map(|[a, b, c]| f64::from((b - a).cross(c - a).y) / 2.0).sum();
        let missing = (ground.size().element_product() - area) / ground.cell.element_product();
        assert!((3.99..4.3).contains(&missing), "{missing} cells from {height}");
    }
}

/// 8 km of ground with 4 mm texels: 4 × 10¹² samples, at an altitude where `f32` cannot resolve the gravel.
#[test]
fn a_country_costs_what_is_in_view() {
    let rng = &mut Rng::with_seed(0);
    let base = Grid::new([65, 65], false, |x, z| 3000.0 + 30.0 * (x as f32 * 0.7).sin() * (z as f32 * 0.4).cos());
    let details = vec![Detail::new(rng, [64, 64], 0.25, 0.03), Detail::new(rng, [50, 70], 1.7, 0.08)];
    let ground = Ground { base, cell: DVec2::splat(128.0), scale: 1.0, details, softness: None };
    let (scene, at) = (ground.scene().0, DVec2::new(7001.3, 6500.9));
    let feet = DVec3::new(at.x, ground.height(at), at.y);
    let (eye, mut tessellator) = (Eye::new(feet + DVec3::Y, feet + DVec3::new(2.0, 0.3, 0.0)), quick());
    let frame = tessellator.frame(&scene, &eye.view()).unwrap();
    assert!(frame.error() <= 1.0 && (5000..200_000).contains(&frame.triangle_count()), "{frame:?}");

    // Near the camera's feet, relative to a sample there so that the mesh keeps its precision.
    let first = (at / ground.texel()).floor();
    let (origin, mut near) = ((first * ground.texel()).extend(feet.y).xzy(), Mesh::new());
    let truth = |[x, z]: [i64; 2]| ground.point([x + first.x as i64, z + first.y as i64]) - origin;
    let (eye, mut count) = (Eye::new(eye.at - origin, eye.target - origin), 0);
    for piece in frame.pieces() {
        piece.expand_into(origin, &mut near);
        if near.positions.iter().all(|&position| Vec3::from(position).length() < 3.5) {
            let (worst, samples) = pixel_error(&near, &eye, (ground.texel(), 0.5), truth);
            assert!(worst <= frame.error() + 0.01, "{worst} in {frame:?}");
            count += samples;
        }
    }
    assert!(count > 100_000, "{count}");
    assert!(tessellator.cache_stats().peak_bytes + tessellator.cut_bytes() < 8 << 20);
}

#[test]
fn compact_patches_expand_to_the_same_vertices() {
    let rng = &mut Rng::with_seed(2);
    let (ground, mut tessellator, mut steps) = (Ground::random(rng), quick(), Vec::new());
    let (scene, eye) = (ground.scene().0, Eye::new(ground.anywhere(rng) + DVec3::Y * 3.0, ground.anywhere(rng)));
    let frame =
        tessellator.frame(&scene, &View::look_at(eye.at, eye.target, [96, 60]).prefilter(true).culling(false)).unwrap();
    for (piece, patch) in frame.pieces().filter_map(|piece| Some((piece, piece.patch()?))) {
        let (at, mesh, mask) = (patch.placement([0.0; 3]), expanded(&piece), (1 << patch.bits()) - 1);
        let on_lattice = |&word: &u32| [word & mask, word >> at.bits & mask, word >> (2 * at.bits)].map(|it| it as f32);
        let lattice = patch.lattice().iter().map(on_lattice).map(|[x, y, level]| [x, y, level * at.step]);
        let vertices = lattice.chain(patch.loose().iter().map(|&[x, y, rise]| [x, y, rise * at.scale]));
        for (([x, y, height], position), uv) in vertices.zip(&mesh.positions).zip(&mesh.uvs) {
            let [corner, column, row, up] = [at.corner, at.along_column, at.along_row, at.direction].map(Vec3::from);
            assert!((corner + column * x + row * y + up * height).abs_diff_eq((*position).into(), 1e-4));
            assert!((0..2).all(|it| (at.uv[it][0] * x + at.uv[it][1] * y + at.uv[it][2] - uv[it]).abs() < 1e-5));
        }
        steps.push(at.along_column[0].to_bits());
    }
    steps.sort_unstable();
    steps.dedup();
    assert!(steps.len() >= 3, "{steps:?}");
}
