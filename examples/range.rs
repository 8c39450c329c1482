//! A shooting range: bullet holes and a scorch mark on a brick wall, and footprints in the snow in front of it.
//!
//! `cargo run --release --example range` writes `range.png`.

use basrelief::glam::{DVec2, DVec3, Vec2, dvec2, dvec3};
use basrelief::raster::{AntiAliasing, Picture, Renderer};
use basrelief::{
    Brush, ColorMap, Decal, Decals, HeightMap, Material, Polygon, Ray, Result, Scene, Stamp, Tessellator, View,
};

fn main() -> Result<()> {
    let mut scene: Scene = Scene::new();
    let bricks: Material = Material::new(HeightMap::open("data/bricks_height.png")?)
        .color_map(ColorMap::open("data/bricks_color.jpg")?)
        .height_scale(0.03);
    let snow: Material = Material::new(drifts()?).height_scale(0.1);
    let [bricks, snow] = [scene.add_material(bricks)?, scene.add_material(snow.tint([0.93, 0.96, 1.0, 1.0]))?];
    scene.add_polygon(Polygon::quad([-4.5, 0.0, 0.0], [9.0, 0.0, 0.0], [0.0, 2.7, 0.0], [10.0, 3.0]), bricks)?;
    scene.add_polygon(Polygon::quad([-4.5, 0.0, 6.0], [9.0, 0.0, 0.0], [0.0, 0.0, -6.0], [3.0, 2.0]), snow)?;

    // Each shot is a ray, and leaves a hole where it hits.
    let (hole, gun): (Brush, DVec3) = (bullet_hole()?, dvec3(0.0, 1.5, 5.0));
    for shot in 0..18 {
        let angle: f64 = f64::from(shot) * 2.4;
        let aim: DVec2 = dvec2(-0.55, 0.62) + DVec2::from_angle(angle) * dvec2(0.15, 0.1) * f64::from(shot).sqrt();
        if let Some(hit) = scene.cast_ray(&Ray::new(gun, aim.extend(0.0) - gun)?) {
            let radius: f64 = 0.062 + 0.014 * (angle * 3.0).sin();
            scene.add_stamp(Stamp::cut(&hole, radius, 0.6 * radius).on(&hit).turn_degrees(angle * 100.0))?;
        }
    }

    // A trail of footprints.
    let (boot, path) = (boot()?, |step: f64| {
        dvec2(-0.75 + 0.3 * step - 0.012 * step * step, 1.35 - 0.08 * step - 0.012 * step * step)
    });
    for step in 0..7 {
        let ahead: DVec2 = (path(f64::from(step) + 0.1) - path(step.into())).normalize();
        let place: DVec2 = path(step.into()) + ahead.perp() * if step % 2 == 0 { 0.1 } else { -0.1 };
        if let Some(ground) = scene.ground_at(place.x, place.y) {
            let print: Stamp = Stamp::cut(&boot, 0.19, 0.04).tint([0.4, 0.48, 0.66, 0.5]);
            scene.add_stamp(print.on(&ground).up([ahead.x, 0.0, ahead.y]).reach(0.08))?;
        }
    }

    let mut decals: Decals = Decals::new();
    decals.add(Decal::new([0.7, 0.55, 0.0], DVec3::Z, [1.3, 1.3, 0.2]).color_map(scorch()?))?;

    let mut renderer: Renderer = Renderer::new().sun([0.9, 0.6, 0.55]).shadows(true).anti_aliasing(AntiAliasing::X4);
    let view: View = View::look_at([1.0, 1.35, 2.45], [0.1, 0.27, 0.3], [1280, 720]).fov_degrees(45.0);
    let (mut tessellator, mut picture) = (Tessellator::new(), Picture::new(1280, 720)?);
    let frame = tessellator.frame(&scene, &renderer.with_shadow_casters(view))?;
    renderer.draw_with_decals(decals.update(&frame)?, &mut picture)?;
    println!("{} stamps, {} triangles, within {:.2} px", scene.stamps().len(), frame.triangle_count(), frame.error());
    picture.save_png("range.png")
}

/// A sum of waves in many directions, with lower amplitudes for shorter waves. Each fits the map a whole number of
/// times, so the map tiles.
fn drifts() -> Result<HeightMap> {
    let wave = |at: Vec2, number: u8| -> f32 {
        let counts: Vec2 = (Vec2::from_angle(f32::from(number) * 2.4) * 1.5 * 1.09_f32.powi(number.into())).round();
        (counts.dot(at) * std::f32::consts::PI + f32::from(number).powi(2)).sin() * 0.13 / counts.length().powf(1.15)
    };
    let height = |at: Vec2| 0.5 + (0..52).map(|number| wave(at, number)).sum::<f32>();
    HeightMap::from_f32(384, 384, places(384).map(height).collect::<Vec<f32>>())
}

/// The middle of each texel of a square map, from −1 to 1, row after row.
fn places(side: u32) -> impl Iterator<Item = Vec2> {
    (0..side * side)
        .map(move |index| (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32 * 2.0 - 1.0)
}

/// Goes smoothly from 0 at `from` to 1 at `to`.
fn ramp(from: f32, to: f32, at: f32) -> f32 {
    let share: f32 = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The distance from the middle, so that 1 is a ragged outline.
fn ragged(at: Vec2, raggedness: f32) -> f32 {
    let waves =
        [3.0, 5.0, 8.0, 13.0, 23.0].map(|count: f32| (at.to_angle() * count + count * count).sin() / count.sqrt());
    at.length() * (1.0 + raggedness * (1.8 + waves.iter().sum::<f32>()))
}

/// A deep pit in a shallow chip, which shows the pale clay inside the brick.
fn bullet_hole() -> Result<Brush> {
    let depth = |at: Vec2| 0.5 * ramp(1.0, 0.3, ragged(at, 0.12)) + 0.5 * ramp(0.4, 0.1, at.length());
    let color = |at: Vec2| -> [u8; 4] {
        let light: f32 = 0.12 + 0.88 * ramp(0.15, 0.45, at.length());
        [226.0 * light, 176.0 * light, 140.0 * light, 255.0 * ramp(0.98, 0.8, ragged(at, 0.12))].map(|part| part as u8)
    };
    let heights: HeightMap = HeightMap::from_f32(48, 48, places(48).map(depth).collect::<Vec<f32>>())?;
    Brush::colored(heights, ColorMap::from_rgba8(48, 48, places(48).flat_map(color).collect::<Vec<u8>>())?)
}

/// A sole with a tread and a heel, in a low rim of the snow that they push aside. Its toe is at the top.
fn boot() -> Result<Brush> {
    let depth = |at: Vec2| -> f32 {
        let sole: f32 = ((at - Vec2::new(0.0, -0.28)) / Vec2::new(0.34, 0.58)).length();
        let outline: f32 = sole.min(((at - Vec2::new(0.0, 0.52)) / Vec2::new(0.27, 0.33)).length());
        let tread: f32 = 0.9 + 0.1 * ((at.y + at.x.abs() * 0.6) * 38.0).sin();
        ramp(1.05, 0.8, outline) * tread - 0.12 * ramp(0.9, 1.08, outline) * ramp(1.24, 1.08, outline)
    };
    Brush::new(HeightMap::from_f32(96, 96, places(96).map(depth).collect::<Vec<f32>>())?)
}

fn scorch() -> Result<ColorMap> {
    let soot = |at: Vec2| [16, 13, 12, (240.0 * ramp(1.0, 0.35, ragged(at, 0.16))) as u8];
    ColorMap::from_rgba8(256, 256, places(256).flat_map(soot).collect::<Vec<u8>>())
}
