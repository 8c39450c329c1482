//! Cameras that cannot be used.

use basrelief::geometry::Plane;
use basrelief::glam::{DMat4, DVec2, DVec3};
use basrelief::*;
use fastrand::Rng;

use super::rig::*;
use crate::pipeline::occlusion::screened;
use crate::pipeline::rooms::*;
use crate::pipeline::world::*;

fn plain(perspective: bool) -> Rig {
    let lens = projection(perspective, [DVec2::NEG_ONE, DVec2::ONE], [0.1, 50.0]);
    Rig::new(Eye::new([1.0, 2.0, 3.0], [0.0; 3]), lens, [24; 2])
}

#[test]
fn each_fault_is_named() {
    let changed = |change: &dyn Fn(&mut Rig)| {
        let mut rig = plain(true);
        change(&mut rig);
        rig.view()
    };
    let cases = [
        (changed(&|rig| rig.projection = DMat4::ZERO), "projection matrix is not finite"),
        (changed(&|rig| rig.projection.x_axis.x = f64::NAN).fov_degrees(60.0), "projection matrix is not finite"),
        (changed(&|rig| rig.projection = -plain(false).projection), "shows nothing"),
        (changed(&|rig| rig.projection.y_axis.x = 0.1), "skews"),
        (changed(&|rig| rig.projection.z_axis.x = 1e9), "its picture is"),
        (changed(&|rig| rig.view = rig.view.transpose()), "by columns"),
        (changed(&|rig| rig.view *= DMat4::from_scale(DVec3::new(1.0, 0.0, 1.0))), "no inverse"),
        (changed(&|rig| rig.view *= DMat4::from_scale(DVec3::new(1.0, 2.0, 1.0))), "shears"),
        (changed(&|rig| rig.size = [0, 9]), "empty"),
        (plain(true).view().stereo(&changed(&|rig| rig.view = DMat4::NAN)), "view matrix"),
        (plain(true).view().stereo(&plain(false).view()), "only one of its eyes"),
        (plain(false).view().all_around(true), "all around"),
    ];
    for (view, words) in cases {
        let error = quick().frame(&Scene::new(), &view).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidView && error.to_string().contains(words), "{words}: {error}");
        assert!(view.ray_through([0.5; 2]).is_err() && quick().warm(&Scene::new(), &view).is_err());
    }
}

#[test]
fn oblique_planes_count_as_clip_planes() {
    let (mut rig, plane, scene) = (plain(true), Plane::new(DVec3::Y, 9.0).unwrap(), Scene::new());
    rig.projection.x_axis.z = 0.2;
    let cut = |view: View, count: usize| (0..count).fold(view, |view, _| view.clip_plane(plane));
    let mut tessellator = quick();
    assert!(tessellator.frame(&scene, &cut(rig.view(), limits::CLIP_PLANES - 2)).is_ok());
    let frame = tessellator.frame(&scene, &cut(plain(true).view(), limits::CLIP_PLANES)).unwrap();
    assert_eq!(frame.seen_from(&rig.view()).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn damaged_matrices_give_a_frame_or_an_error() {
    let ((scene, _), rng, mut outcomes) = (screened(Material::plain()), &mut Rng::with_seed(0), [0; 2]);
    let mut tessellator = HeldPool::default().stream(quick());
    let values = [0.0, 1.0, -1.0, 1e-300, 1e-30, 1e-7, 1e5, -1e12, 1e30, 1e300, f64::INFINITY, f64::NAN];
    for _ in 0..3000 {
        let perspective = rng.bool();
        let [left, right] = [rng.u8(1..4), rng.u8(..2)].map(|faults| {
            let mut rig = plain(perspective);
            for _ in 0..faults {
                let matrix = if rng.u8(..3) == 0 { &mut rig.view } else { &mut rig.projection };
                matrix.col_mut(rng.usize(..4))[rng.usize(..4)] = values[rng.usize(..values.len())];
            }
            rig.view()
        });
        let view = if rng.bool() { left.stereo(&right) } else { left };
        let view = view.occlusion(rng.bool()).all_around(rng.u8(..4) == 0).sun_shadow_view(direction(rng));
        let picture = tessellator.frame(&scene, &view).map(|frame| drawn(&frame, &view, &mut renderer()));
        _ = view.ray_through([3.0, 4.0]);
        outcomes[usize::from(picture.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}
