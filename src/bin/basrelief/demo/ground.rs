//! The mountain from a dry stream bed at its foot. In metres.

use basrelief::glam::{DVec2, DVec3};
use basrelief::{ColorMap, HeightMap, Layer, Layers, Material, MaterialId, Polygon, Scene};

use super::cover::{Cover, HEADING, STAND};
use super::maps::built_in;
use super::scenes::Shot;
use crate::failure::Outcome;

/// One polygon with ten layers.
pub fn shot() -> Outcome<Shot> {
    let (heights, colors) = built_in!("mountain")?;
    let size: f64 = f64::from(heights.width() - 1);
    let cover: Cover = Cover::new(&colors, size as f32)?;
    let (turf, boulders, crag) = (built_in!("turf")?, built_in!("boulders")?, built_in!("crag")?);
    let layer = |(heights, colors): (HeightMap, ColorMap), repeat: f64, depth: f64| {
        Layer::new(heights, repeat, depth).color_map(colors).tint([2.0, 1.88, 1.75])
    };
    let snow: Layer = Layer::new(crag.0.clone(), 97.0, 1.5).tint([1.3, 1.33, 1.42]);
    let layers: [Layer; 10] = [
        layer(built_in!("gravel")?, 2.6, 0.26).weights(cover.gravel),
        layer(built_in!("mud")?, 1.3, 0.026).weights(cover.mud),
        layer(turf.clone(), 1.9, 0.22).weights(cover.turf),
        layer(turf.clone(), 2.9, 0.36).tint([2.6, 1.9, 2.1]).weights(cover.straw),
        layer(turf, 17.0, 1.1).tint([1.9, 1.62, 1.75]).weights(cover.heath),
        layer(boulders.clone(), 4.7, 0.66).weights(cover.boulders),
        layer(boulders, 11.3, 1.6).weights(cover.outcrops),
        layer(built_in!("forest")?, 29.0, 5.0).weights(cover.forest),
        layer(crag, 59.0, 5.0).tint([1.45, 1.42, 1.45]).weights(cover.rock),
        snow.slopes(0.0, 64.0, 30.0).altitudes(30.0, f64::INFINITY, 40.0).weights(cover.snow),
    ];
    // The mud has the finest texels.
    let full_grid: usize = (2.0 * (size / 1.3 * 768.0).powi(2)) as usize;

    let (mut scene, ground) = (Scene::new(), Polygon::terrain(&heights, [1.0; 2]));
    let material: Material = Material::terrain(heights).color_map(colors).height_scale(150.0).lightmap(cover.light);
    let material: MaterialId =
        scene.add_material(material.layers(Layers::new([size; 2], layers).blend_by_height(0.06)))?;
    scene.add_polygon(ground, material)?;

    let (stand, heading): (DVec2, DVec2) = (STAND.as_dvec2(), HEADING.as_dvec2());
    let floor: f64 = scene.ground_at(stand.x, stand.y).map_or(0.0, |hit| hit.position().y);
    let eye: DVec3 = DVec3::new(stand.x, floor + 0.8, stand.y);
    let sun: DVec2 = DVec2::from_angle(f64::to_radians(102.0)).rotate(heading);
    Ok(Shot {
        scene,
        full_grid,
        eye,
        target: eye + DVec3::new(heading.x, -0.05, heading.y),
        fov_degrees: 56.0,
        sun: DVec3::new(sun.x, 0.27, sun.y),
        ambient: 0.15,
        haze: 1100.0,
    })
}
