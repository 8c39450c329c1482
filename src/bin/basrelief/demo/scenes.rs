//! The demo's wall and island.

use basrelief::glam::{DVec2, DVec3, dvec2, dvec3};
use basrelief::{ColorMap, HeightMap, Material, MaterialId, Polygon, Scene, View};

use super::maps::built_in;
use crate::failure::Outcome;

pub const WATER_LEVEL: f64 = 3.0;

/// A scene with its camera and light.
pub struct Shot {
    pub scene: Scene,
    /// Two triangles for every height sample on every polygon.
    pub full_grid: usize,
    pub eye: DVec3,
    pub target: DVec3,
    pub fov_degrees: f64,
    pub sun: DVec3,
    pub ambient: f32,
    pub haze: f64,
}

impl Shot {
    pub fn view(&self, size: [u32; 2]) -> View {
        View::look_at(self.eye, self.target, size).fov_degrees(self.fov_degrees)
    }

    /// The downward slope of the view ray at `down`, which is 0 at the top of the picture and 1 at the bottom.
    pub fn downward_slope(&self, down: f64) -> f64 {
        let pitch: f64 = (self.target - self.eye).normalize().y.asin();
        (((2.0 * down - 1.0) * (self.fov_degrees / 2.0).to_radians().tan()).atan() - pitch).tan()
    }
}

/// A material in a scene, and the length of one repeat of it.
#[derive(Clone, Copy)]
struct Facing {
    material: MaterialId,
    repeat: f64,
    samples: f64,
}

#[derive(Default)]
struct Masonry {
    scene: Scene,
    full_grid: f64,
}

impl Masonry {
    fn facing(&mut self, (heights, colors): (HeightMap, ColorMap), repeat: f64, depth: f64) -> Outcome<Facing> {
        let samples: f64 = f64::from(heights.width() * heights.height());
        let material: Material = Material::new(heights).color_map(colors).height_scale(depth);
        Ok(Facing { material: self.scene.add_material(material)?, repeat, samples })
    }

    /// A rectangle whose bottom left `corner` lies at `start` in the pattern.
    fn face(&mut self, facing: Facing, corner: DVec3, right: DVec3, up: DVec3, start: DVec2) -> Outcome {
        let size: DVec2 = dvec2(right.length(), -up.length());
        let uvs = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|unit| (start + unit * size) / facing.repeat);
        self.scene.add_polygon(Polygon::quad(corner, right, up, DVec2::ONE).uvs(uvs), facing.material)?;
        self.full_grid += 2.0 * facing.samples * (size / facing.repeat).element_product().abs();
        Ok(())
    }

    /// Four sides, with brick courses that continue around the corners, and a top.
    fn block(&mut self, facing: Facing, low: DVec3, size: DVec3) -> Outcome {
        let (east, up, north) = (DVec3::X * size.x, DVec3::Y * size.y, DVec3::NEG_Z * size.z);
        let (mut corner, mut start) = (low - north, dvec2(low.x, -low.y));
        for side in [east, north, -east, -north] {
            self.face(facing, corner, side, up, start)?;
            (corner, start) = (corner + side, start + DVec2::X * side.length());
        }
        self.face(facing, corner + up, east, north, start)
    }
}

/// A brick wall with piers, on a paved yard. In metres.
pub fn wall() -> Outcome<Shot> {
    let mut yard: Masonry = Masonry::default();
    let bricks: Facing = yard.facing(built_in!("bricks")?, 0.9, 0.035)?;
    let paving: Facing = yard.facing(built_in!("rock")?, 1.5, 0.07)?;
    yard.face(paving, dvec3(-3.0, 0.0, 9.0), DVec3::X * 18.0, DVec3::NEG_Z * 18.0, DVec2::ZERO)?;
    yard.block(bricks, dvec3(0.225, -0.075, -0.3375), dvec3(10.8, 0.975, 0.225))?;
    yard.block(bricks, dvec3(10.9125, -0.075, -0.225), dvec3(0.225, 0.975, 9.0))?;
    for pier in 0..5 {
        yard.block(bricks, dvec3(2.7 * f64::from(pier), -0.075, -0.45), dvec3(0.45, 1.5, 0.45))?;
    }
    Ok(Shot {
        scene: yard.scene,
        full_grid: yard.full_grid as usize,
        eye: dvec3(-0.88, 0.52, 0.85),
        target: dvec3(1.0, 0.56, -0.02),
        fov_degrees: 45.0,
        sun: dvec3(0.6, 0.55, 0.75),
        ambient: 0.3,
        haze: 90.0,
    })
}

/// An island from one polygon.
pub fn mountain() -> Outcome<Shot> {
    let (heights, colors) = built_in!("mountain")?;
    let full_grid: usize = 2 * (heights.width() as usize - 1) * (heights.height() as usize - 1);
    let (mut scene, ground) = (Scene::new(), Polygon::terrain(&heights, [1.0; 2]));
    let material: MaterialId = scene.add_material(Material::terrain(heights).color_map(colors).height_scale(190.0))?;
    scene.add_polygon(ground, material)?;
    Ok(Shot {
        scene,
        full_grid,
        eye: dvec3(480.0, 28.0, -330.0),
        target: dvec3(520.0, 42.0, 430.0),
        fov_degrees: 34.0,
        sun: dvec3(-0.76, 0.38, -0.53),
        ambient: 0.28,
        haze: 5000.0,
    })
}
