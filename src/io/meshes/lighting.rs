//! Chooses how each material of a bake is shaded, and builds its normal textures.

use glam::{DAffine2, DMat2, DVec2, UVec2};
use serde_json::{Value, json};

use super::canvas::{Canvas, CanvasKey, rise_in};
use super::layer_colors::layer_colors;
use super::shading::{Normals, Shading};
use super::slopes::{Sloped, Variants};
use crate::bake::Source;
use crate::error::Result;
use crate::height::{ColorMap, Wrap};
use crate::io::look::{COLOR_SLOT, Look, NORMAL_SLOT, Picture, Texture};
use crate::scene::{Material, rect_around};

/// A texture is reused for a metric that is within this relative distance of a multiple of the texture's metric. The
/// multiple is at most `MOST_SCALE`.
const SAME_SHAPE: f64 = 0.03;
const MOST_SCALE: f64 = 3.0;

pub(super) enum Lighting {
    /// Shaded by the triangles' normals.
    Creased,
    /// Shaded by the plain surface's normals, and the material's own normal texture if it has one.
    Smooth,
    /// Shaded by the triangles' normals, with a texture of the layers' colours. Holds the transform from the height
    /// map's coordinates to that texture's.
    Layered(DAffine2),
    /// Shaded by the plain surface's normals and a normal texture of the relief.
    Textured {
        variants: Variants,
        /// If the texture needs its own set of coordinates, the transform from the height map's coordinates to those.
        own_set: Option<DAffine2>,
    },
}

pub(super) struct Lit<'a> {
    pub material: &'a Material,
    /// The material's original look.
    pub look: &'a Look,
    pub lighting: Lighting,
    /// The index of its first variant's look. The other variants' looks follow.
    pub first_look: usize,
}

/// Builds the looks of a file.
pub(super) struct Lights {
    shading: Shading,
    pub looks: Vec<Look>,
    pub warnings: Vec<String>,
    /// The textures that have a uniform metric. Materials that differ only in depth share one.
    even: Vec<(CanvasKey, DMat2, ColorMap)>,
}

impl Lights {
    pub fn new(shading: Shading) -> Self {
        Self { shading, looks: Vec::new(), warnings: Vec::new(), even: Vec::new() }
    }

    pub fn add<'a>(&mut self, material: &'a Material, look: &'a Look, sources: &[&Source]) -> Result<Lit<'a>> {
        let (first_look, own, normals) = (self.looks.len(), look.texture(NORMAL_SLOT), self.shading.normals);
        let lit = |lighting: Lighting| Ok(Lit { material, look, lighting, first_look });
        self.looks.push(look.clone());
        if material.composite.is_some() {
            return lit(self.add_layers(material, sources)?);
        }
        if sources.iter().any(|source| source.is_pressed) {
            if material.heights().is_some() && matches!(normals, Some(Normals::Relief | Normals::Triangles)) {
                self.looks[first_look].remove_texture(NORMAL_SLOT);
            }
            return lit(Lighting::Creased);
        }
        let Some((heights, grid_from_uv)) =
            material.heights().and(material.base_heights().zip(material.grid_from_uv()))
        else {
            return lit(Lighting::Smooth);
        };
        let corners = sources.iter().flat_map(|it| it.footprint.iter().map(|&corner| it.chart.height_uv.at(corner)));
        let canvas: Canvas<'_> = Canvas::new(heights, grid_from_uv, rect_around(corners));
        let is_on_main: bool = canvas.from_height_uv == DAffine2::IDENTITY
            && look.sets.transform.is_none()
            && sources.iter().all(|source| source.chart.uv == source.chart.height_uv);
        let detail: Option<&Texture> = match (normals, own) {
            (None, _) => return lit(Lighting::Creased),
            (Some(Normals::Triangles), _) => {
                self.looks[first_look].remove_texture(NORMAL_SLOT);
                return lit(Lighting::Creased);
            }
            (Some(Normals::Model), Some(_)) => return lit(Lighting::Smooth),
            (Some(Normals::Both), Some(own)) if is_on_main && own.set() == look.sets.main => Some(own),
            // One texture cannot use both mappings, so keep the material's, and shade the relief by the triangles.
            (Some(Normals::Both), Some(_)) => return lit(Lighting::Creased),
            (_, Some(_)) => {
                let remedy: &str = "--normals both combines the two, and --normals model keeps only its own";
                self.warnings.push(format!(
                    "material {:?}: the relief's normal texture replaces its own; {remedy}",
                    look.name()
                ));
                None
            }
            (_, None) => None,
        };
        let facets: Vec<Sloped<'_>> = sources.iter().map(|source| Sloped::new(source, material)).collect();
        let reference: Value = if is_on_main { look.sets.reference() } else { json!({ "texCoord": look.sets.uvs }) };
        let variants: Variants = self.add_variants(&facets, canvas, detail, &reference)?;
        lit(Lighting::Textured { variants, own_set: (!is_on_main).then_some(canvas.from_height_uv) })
    }

    /// Adapts the last look to a composite. Its relief is too large for a texture, so it is shaded by the triangles.
    fn add_layers(&mut self, material: &Material, sources: &[&Source]) -> Result<Lighting> {
        let last: usize = self.looks.len() - 1;
        let look: &mut Look = &mut self.looks[last];
        look.remove_texture(NORMAL_SLOT);
        let Some((colors, from_height_uv)) = layer_colors(material, sources, self.shading.longest_side)? else {
            return Ok(Lighting::Creased);
        };
        if look.textures.iter().any(|texture| texture.slot != COLOR_SLOT) {
            self.warnings
                .push(format!("material {:?}: the colours of its layers replace all its textures", look.name()));
        }
        look.textures.clear();
        look.set_factor([1.0; 4]);
        look.set_texture(COLOR_SLOT, json!({}), Picture::Pixels(colors), [Wrap::Clamp; 2].into());
        Ok(Lighting::Layered(from_height_uv))
    }

    /// Replaces the last look by one for each variant. `detail` is a normal texture to add to the relief's.
    fn add_variants(
        &mut self,
        facets: &[Sloped<'_>],
        canvas: Canvas<'_>,
        detail: Option<&Texture>,
        reference: &Value,
    ) -> Result<Variants> {
        let pixels: Option<ColorMap> = detail.map(|texture| texture.picture.pixels()).transpose()?;
        let least: UVec2 = pixels.as_ref().map_or(UVec2::ONE, |map| UVec2::new(map.width(), map.height()));
        let canvas: Canvas<'_> = canvas.sized(least, self.shading.longest_side);
        let (variants, first) = (Variants::new(facets, &canvas), self.looks.len() - 1);
        let added = |uv: DVec2| {
            detail.zip(pixels.as_ref()).map_or(DVec2::ZERO, |(texture, pixels)| {
                rise_in(pixels, texture.sampler.wrap, uv) * texture.reference["scale"].as_f64().unwrap_or(1.0)
            })
        };
        let plain: Look = self.looks[first].clone();
        for (variant, &metric) in variants.metrics.iter().enumerate() {
            let (mut look, mut reference) = (plain.clone(), reference.clone());
            let paint = || {
                canvas.paint(|texel, uv| variants.of_texel(variant, texel, facets) * canvas.gradient(uv) + added(uv))
            };
            if metric != DMat2::ZERO {
                let is_even: bool = detail.is_none() && !variants.is_painted();
                let (picture, scale) =
                    if is_even { self.even_texture(canvas.key(), metric, paint)? } else { (paint()?, 1.0) };
                if (scale - 1.0).abs() > 1e-3 {
                    reference["scale"] = json!(scale as f32);
                }
                look.set_texture(NORMAL_SLOT, reference, Picture::Pixels(picture), canvas.wrap.into());
            } else if detail.is_none() {
                look.remove_texture(NORMAL_SLOT);
            }
            if variant > 0 {
                look.material["name"] = json!(format!("{}.{variant}", plain.name()));
            }
            self.looks.truncate(first + variant);
            self.looks.push(look);
        }
        Ok(variants)
    }

    /// Finds or paints a texture for a uniform metric. Also returns the normal scale to use with it.
    fn even_texture(
        &mut self,
        key: CanvasKey,
        metric: DMat2,
        paint: impl Fn() -> Result<ColorMap>,
    ) -> Result<(ColorMap, f64)> {
        let numbers = |metric: DMat2| glam::DVec4::from(metric.to_cols_array());
        for (_, known, picture) in self.even.iter().filter(|known| known.0 == key) {
            let (own, known) = (numbers(metric), numbers(*known));
            let scale: f64 = own.dot(known) / known.length_squared();
            if (0.0..=MOST_SCALE).contains(&scale) && own.distance(known * scale) <= SAME_SHAPE * own.length() {
                return Ok((picture.clone(), scale));
            }
        }
        let picture: ColorMap = paint()?;
        self.even.push((key, metric, picture.clone()));
        Ok((picture, 1.0))
    }
}
