//! An invalid stamp gives an error that names it, and unusual stamps do no harm.

use basrelief::glam::{DAffine3, DVec3};
use basrelief::*;

use super::oracle::*;
use crate::pipeline::world::*;

#[test]
fn an_unusable_stamp_changes_nothing() {
    let ((mut scene, _, paint), brush) = (plaster(), bowl(5));
    let fine = Stamp::cut(&brush, 0.1, 0.1);
    let stamps = [
        (Stamp::cut(&brush, 0.0, 0.1), "stamp radius"),
        (Stamp::cut(&brush, f64::NAN, 0.1), "stamp radius"),
        (Stamp::cut(&brush, 0.1, f64::INFINITY), "stamp depth"),
        (Stamp::cut(&Brush::new(level_map(1e30)).unwrap(), 0.1, 0.1), "stamp depth"),
        (fine.clone().reach(-1.0), "stamp reach"),
        (fine.clone().at([f64::NAN; 3], DVec3::Z), "stamp point"),
        (fine.clone().at(DVec3::ZERO, DVec3::ZERO), "stamp facing"),
        (fine.clone().up([f64::INFINITY; 3]), "stamp up"),
        (fine.clone().turn_degrees(f64::NAN), "stamp turn"),
        (fine.clone().tint([2.0; 4]), "stamp tint"),
        (Stamp::flatten(&Brush::new(level_map(-1.0)).unwrap(), 0.1, 0.1), "stamp"),
    ];
    for (stamp, subject) in stamps {
        assert_eq!(scene.add_stamp(stamp).unwrap_err().subject(), subject);
    }
    let wide = HeightMap::from_fn(limits::BRUSH_SIDE + 1, 1, |_, _| 0.0).unwrap();
    assert_eq!(Brush::new(wide).unwrap_err().kind(), ErrorKind::LimitExceeded);

    let prototype = scene.add_prototype(Prototype::new([(square(), paint)]).unwrap()).unwrap();
    let flattened =
        scene.add_instance(prototype, DAffine3::from_scale(DVec3::new(1.0, 1.0, 0.0)).to_cols_array_2d()).unwrap();
    assert_eq!(scene.add_stamp(fine.clone().following(flattened)).unwrap_err().kind(), ErrorKind::InvalidSetting);
    scene.remove_instance(flattened).unwrap();
    assert_eq!(scene.add_stamp(fine.clone().within(flattened)).unwrap_err().kind(), ErrorKind::StaleHandle);
    assert_eq!(scene.remove_stamp(plaster().0.add_stamp(fine).unwrap()).unwrap_err().kind(), ErrorKind::StaleHandle);
    assert_eq!(scene.stamps().len(), 0);
}

#[test]
fn odd_stamps_leave_a_closed_solid() {
    let (brush, holes) = (bowl(3), Brush::new(level_map(f32::NAN)).unwrap());
    let stamps = [
        Stamp::cut(&brush, 1e-6, 1e-3).at(DVec3::Z, DVec3::Z),
        Stamp::add(&brush, 1e10, 0.1).at(DVec3::Z, DVec3::ONE),
        Stamp::cut(&brush, 0.5, 0.2).at(DVec3::ONE, DVec3::ONE).up(DVec3::ONE),
        Stamp::cut(&brush, 0.5, 0.2).at([1.0, 0.0, 1.0], DVec3::Z).reach(1e-6),
        Stamp::add(&brush, 0.5, 3.0).at(DVec3::Z, DVec3::Z),
        Stamp::cut(&holes, 0.5, 0.2).at(DVec3::Z, DVec3::Z),
    ];
    for stamp in stamps {
        let mut scene = Scene::new();
        let paint = scene.add_material(Material::plain()).unwrap();
        let sides = cube_sides().map(|[corner, right, up]| (Polygon::quad(corner, right, up, [1.0; 2]), paint));
        scene.add_model(Model::new(sides).unwrap()).unwrap();
        scene.add_stamp(stamp.clone()).unwrap();
        let view = Eye::new([3.0, 2.0, 7.0], DVec3::ZERO).view().culling(false);
        assert!(open_edges([&whole(&quick().frame(&scene, &view).unwrap())]).is_empty(), "{stamp:?}");
        assert!(scene.is_blocked(&Ray::new(DVec3::ZERO, stamp.point()).unwrap()), "{stamp:?}");
    }
}
