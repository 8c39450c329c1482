//! Bakes sun shadows and sky occlusion from rays into a lightmap, and renders with no other light.
//!
//! The lightmap uses the coarse polygons' coordinates, so it is valid for any triangles that a frame has.
//!
//! `cargo run --release --example lightmap` writes `lightmap_atlas.png` and `lightmap.png`.

use std::f64::consts::TAU;

use basrelief::geometry::Micropolygon;
use basrelief::glam::{DVec2, DVec3};
use basrelief::raster::{AntiAliasing, Picture, Renderer};
use basrelief::{ColorMap, HeightMap, Hit, Material, Polygon, PolygonId, Ray, Result, Scene, Tessellator, View};
use rayon::prelude::*;

const ATLAS: [u32; 2] = [768, 512];
const TEXELS_A_UNIT: f64 = 125.0;
/// No relief here is farther than this from its polygon.
const DEPTH: f64 = 0.1;
/// Texels this near an edge take their light from further in, as a mitre may have folded their own relief away.
const RIM: f64 = 0.03;
const SUN: DVec3 = DVec3::new(0.75, 0.5, 0.2);
const SUNLIGHT: DVec3 = DVec3::new(1.0, 0.88, 0.68);
const SKYLIGHT: DVec3 = DVec3::new(0.26, 0.31, 0.42);
const SKY_RAYS: u32 = 16;

/// A rectangle of the world, and its place in the atlas.
struct Face {
    corner: DVec3,
    sides: [DVec3; 2],
    /// The texel at its top left corner.
    place: DVec2,
}

impl Face {
    fn size(&self) -> DVec2 {
        self.sides.map(DVec3::length).into()
    }

    /// Its corners in the atlas, in texels.
    fn outline(&self) -> [DVec2; 4] {
        [DVec2::Y, DVec2::ONE, DVec2::X, DVec2::ZERO].map(|unit| self.place + unit * self.size() * TEXELS_A_UNIT)
    }

    fn polygon(&self) -> Polygon {
        let atlas = DVec2::from(ATLAS.map(f64::from));
        Polygon::quad(self.corner, self.sides[0], self.sides[1], self.size() / 2.0)
            .lightmap_uvs(self.outline().map(|texel| texel / atlas))
    }

    /// The relief's surface point at a texel. Hits on other polygons are skipped.
    fn surface(&self, scene: &Scene, polygon: PolygonId, texel: DVec2) -> Result<Option<Hit>> {
        let rim = DVec2::splat(RIM);
        let share = ((texel - self.place) / TEXELS_A_UNIT).clamp(rim, self.size() - rim) / self.size();
        let normal = self.sides[0].cross(self.sides[1]).normalize();
        let base = self.corner + self.sides[0] * share.x + self.sides[1] * (1.0 - share.y);
        let mut ray = Ray::between(base + normal * DEPTH, base - normal * DEPTH)?.front_faces_only();
        loop {
            match scene.cast_ray(&ray) {
                Some(hit) if hit.polygon() != polygon => ray = ray.range(hit.distance() + 1e-6, 2.1 * DEPTH)?,
                hit => return Ok(hit),
            }
        }
    }
}

fn main() -> Result<()> {
    let face = |corner: [f64; 3], right: DVec3, up: DVec3, place: [f64; 2]| Face {
        corner: corner.into(),
        sides: [right, up],
        place: place.into(),
    };
    let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
    let floor = [face([-2.0, 0.0, 2.0], x * 4.0, z * -4.0, [6.0, 6.0])];
    let pillar = [
        face([-0.3, -0.1, 0.3], x * 0.6, y * 1.1, [518.0, 6.0]),
        face([0.3, -0.1, 0.3], z * -0.6, y * 1.1, [602.0, 6.0]),
        face([0.3, -0.1, -0.3], x * -0.6, y * 1.1, [518.0, 154.0]),
        face([-0.3, -0.1, -0.3], z * 0.6, y * 1.1, [602.0, 154.0]),
        face([-0.3, 1.0, 0.3], x * 0.6, z * -0.6, [518.0, 302.0]),
    ];

    let (mut scene, mut placed) = (Scene::new(), Vec::new());
    for (name, scale, faces) in [("rock", 0.18, &floor[..]), ("bricks", 0.05, &pillar[..])] {
        let heights = HeightMap::open(format!("data/{name}_height.png"))?;
        let colors = ColorMap::open(format!("data/{name}_color.jpg"))?;
        let material = scene.add_material(Material::new(heights).height_scale(scale).color_map(colors))?;
        for face in faces {
            placed.push((scene.add_polygon(face.polygon(), material)?, face));
        }
    }

    let atlas = bake(&scene, &placed)?;
    atlas.save_png("lightmap_atlas.png")?;
    let lit: Vec<_> = scene.materials().map(|(id, material)| (id, material.clone().lightmap(atlas.clone()))).collect();
    lit.into_iter().try_for_each(|(id, material)| scene.set_material(id, material))?;

    let view = View::look_at([0.7, 1.75, 1.9], [-0.25, 0.3, 0.0], [1280, 720]).fov_degrees(38.0);
    let mut picture = Picture::new(1280, 720)?;
    let mut renderer = Renderer::new().ambient(1.0).anti_aliasing(AntiAliasing::X4);
    renderer.draw(&Tessellator::new().frame(&scene, &view)?, &mut picture)?;
    picture.save_png("lightmap.png")
}

fn bake(scene: &Scene, faces: &[(PolygonId, &Face)]) -> Result<ColorMap> {
    let middles = (0..ATLAS[0] * ATLAS[1]).map(|i| [i % ATLAS[0], i / ATLAS[0]].map(|at| f64::from(at) + 0.5));
    let texels: Vec<[f64; 2]> = middles.collect();
    let (mut lights, mut claimed) = (vec![None; texels.len()], Vec::new());
    for &(polygon, face) in faces {
        // Quads that share an edge in the atlas never both claim a texel, and leave none out.
        Micropolygon::new(face.outline()).find_hits(&texels, &mut claimed);
        let lit = claimed.par_iter().map(|&index| match face.surface(scene, polygon, texels[index].into())? {
            Some(hit) => Ok((index, Some(light(scene, &hit, index)?))),
            None => Ok((index, None)),
        });
        lit.collect::<Result<Vec<_>>>()?.into_iter().for_each(|(index, light)| lights[index] = light);
    }
    // Filtering and bevels read past a face's outline.
    (0..4).for_each(|_| lights = spread(&lights));
    let pixels = lights.iter().flat_map(|light| light.unwrap_or_default().extend(1.0).to_array().map(srgb));
    ColorMap::from_rgba8(ATLAS[0], ATLAS[1], pixels.collect::<Vec<u8>>())
}

/// The linear light that reaches a point. Each texel turns its sky rays differently, which hides their pattern.
fn light(scene: &Scene, hit: &Hit, texel: usize) -> Result<DVec3> {
    let start = hit.position() + hit.normal() * 0.002;
    let sees = |direction: DVec3| Ok(!scene.is_blocked(&Ray::new(start, direction)?));
    let (right, up) = hit.normal().any_orthonormal_pair();
    let mut sky = 0.0;
    for index in 0..SKY_RAYS {
        // A golden spiral on the disc, lifted to the hemisphere, is weighted by the cosine.
        let (area, turns) = ((f64::from(index) + 0.5) / f64::from(SKY_RAYS), f64::from(index) * 0.618_034);
        let around = DVec2::from_angle((turns + texel as f64 * 0.754_878) * TAU) * area.sqrt();
        sky += f64::from(sees(right * around.x + up * around.y + hit.normal() * (1.0 - area).sqrt())?);
    }
    let sun = if sees(SUN)? { hit.normal().dot(SUN.normalize()).max(0.0) } else { 0.0 };
    Ok(SUNLIGHT * sun + SKYLIGHT * sky / f64::from(SKY_RAYS))
}

/// Gives each empty texel the light of a neighbour.
fn spread(lights: &[Option<DVec3>]) -> Vec<Option<DVec3>> {
    let steps = [0, -1, 1, -(ATLAS[0] as isize), ATLAS[0] as isize];
    let nearest = |index: usize| steps.iter().find_map(|&step| *lights.get(index.checked_add_signed(step)?)?);
    (0..lights.len()).map(nearest).collect()
}

fn srgb(linear: f64) -> u8 {
    let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}
