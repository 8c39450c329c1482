//! Builds one material of a model: its maps, the depth of its relief, and its mask.

use std::path::PathBuf;

use glam::{DAffine2, DMat2, DVec2, UVec2};

use super::ModelReader;
use super::draft::{Draft, DraftMaterial, Face, NamedRelief, Set, uv_area};
use super::mapping::{Layer, Mapping};
use super::maps::Maps;
use super::projection::{Projection, Projector, Repeat};
use super::resample::{Spot, resample};
use crate::error::Result;
use crate::field::Ruler;
use crate::height::{CellRect, ColorMap, HeightMap, Heights, Wrap};
use crate::scene::{Material, rect_around};

/// A material whose maps are loaded, and whose faces have their coordinates.
pub(super) struct Plan<'a> {
    reader: &'a ModelReader,
    projector: &'a Projector,
    pub source: DraftMaterial,
    faces: Vec<&'a mut Face>,
    /// How many faces got the default projection because they had no coordinates.
    pub bare_faces: usize,
    color: Option<ColorMap>,
    heights: Option<HeightMap>,
    /// The height map's file, if the model named it.
    pub file: Option<PathBuf>,
    mapping: Mapping,
    repeat: Repeat,
}

/// The default depth of relief in world units: visible, but small compared with the model.
pub(super) fn default_depth(plans: &[Plan<'_>], projector: &Projector) -> f64 {
    let areas = |plan: &Plan<'_>| -> DVec2 {
        let stretch: f64 = plan.mapping.transform.matrix2.determinant();
        plan.faces
            .iter()
            .map(|face| DVec2::new(face.area().length(), (uv_area(face.relief_uvs()) * stretch).abs()))
            .sum()
    };
    let areas: DVec2 = plans.iter().filter(|plan| plan.heights.is_some()).map(areas).sum();
    (0.03 * (areas.x / areas.y).sqrt()).min(0.02 * projector.size())
}

fn to_grid(map: &HeightMap) -> DAffine2 {
    Ruler::of_texels([map.width(), map.height()], false).into()
}

impl<'a> Plan<'a> {
    pub fn new(
        reader: &'a ModelReader,
        projector: &'a Projector,
        mut source: DraftMaterial,
        mut faces: Vec<&'a mut Face>,
        maps: &mut Maps,
        draft: &mut Draft,
    ) -> Result<Self> {
        for (set, _) in faces.iter().flat_map(|face| &face.others) {
            match *set {
                Set::Uvs(set) => source.look.sets.uvs = source.look.sets.uvs.max(set + 1),
                Set::Colors(set) => source.look.sets.colors = source.look.sets.colors.max(set + 1),
            }
        }
        if source.is_made_up && source.look.sets.colors > 0 {
            source.look.set_factor([1.0; 4]);
        }
        source.follow(reader);
        let color: Option<ColorMap> = maps.color(reader, &mut source, draft)?;
        let (heights, file) = match (reader.height_map.of(source.look.name()), &source.relief) {
            (None, Some(named)) => maps.named(reader, named, draft)?.unzip(),
            (given, _) => (given.cloned(), None),
        };
        let mapping: Mapping = source.height_mapping(reader, file.is_some());
        let heights: Option<HeightMap> = heights.map(|map| maps.filtered(reader, map, mapping.wrap)).transpose()?;

        let is_textured: bool = !source.look.textures.is_empty() || reader.mask_map.of(source.look.name()).is_some();
        let aspects: [Option<f64>; 2] = [
            color.as_ref().map(|map| f64::from(map.width()) / f64::from(map.height())).or(is_textured.then_some(1.0)),
            heights.as_ref().map(|map| f64::from(map.width()) / f64::from(map.height())),
        ];
        let layer: Layer<'_> = Layer { reader, projector, material: &source, aspects };
        let bare_faces: usize = faces.iter_mut().map(|face| layer.lay(face).map(usize::from)).sum::<Result<usize>>()?;
        let repeat: Repeat = layer.height_repeat();
        Ok(Self { reader, projector, source, faces, bare_faces, color, heights, file, mapping, repeat })
    }

    /// The reader's settings override the file's, and those override the defaults. `depth` is the default depth.
    pub fn material(&mut self, depth: f64) -> Result<Material> {
        let (look, Mapping { transform, wrap }) = (&self.source.look, self.source.color_mapping(self.reader));
        let mut material: Material = Material::plain()
            .named(look.name())
            .tint(look.factor().map(|band| band as f32))
            .uv_transform(transform.x_axis, transform.y_axis, transform.translation)
            .wrap_each(wrap[0], wrap[1])
            .see_through(self.source.is_see_through)
            .double_sided(look.material["doubleSided"] == true)
            .edge_fade(self.reader.edge_fade);
        material = self.color.iter().cloned().fold(material, Material::color_map);
        let Some(map) = self.heights.clone() else {
            return Ok(self.source.alpha_cutoff.into_iter().fold(material, Material::alpha_cutoff));
        };

        let (name, named) = (look.name(), self.source.relief.as_ref().filter(|_| self.file.is_some()));
        let (given, midlevel) = (self.reader.height_scale.of(name).copied(), self.reader.midlevel.of(name).copied());
        let [scale, midlevel] = file_or_default(&map, named, midlevel, depth);
        let relative: Option<(f64, f64)> = self.reader.relative_depth.of(name).map(|&share| {
            (share, given.unwrap_or_else(|| (share * self.widest_repeat(&map)).min(0.1 * self.projector.size())))
        });
        material = material.height_scale(given.unwrap_or(scale)).midlevel(midlevel);
        let shaped: HeightMap = self.shaped(&map, midlevel as f32)?;
        if let Some((share, at_most)) = relative {
            // `share` refers to a repeat of the original map, but a resampled map has a different width.
            material = material.relative_depth(share * f64::from(map.width()) / f64::from(shaped.width()), at_most);
        }
        if !self.lies_apart() {
            material = self.source.alpha_cutoff.into_iter().fold(material, Material::alpha_cutoff);
        }
        let Mapping { transform, wrap } = self.mapping;
        material = material.height_uv_transform(transform.x_axis, transform.y_axis, transform.translation);
        Ok(material.height_map(shaped).height_wrap(wrap[0], wrap[1]))
    }

    fn lies_apart(&self) -> bool {
        self.mapping != self.source.color_mapping(self.reader) || self.faces.iter().any(|it| !it.height_uvs.is_empty())
    }

    /// No repeat of the map is wider than this on any face, in world units.
    fn widest_repeat(&self, map: &HeightMap) -> f64 {
        let to_grid: DMat2 = (to_grid(map) * self.mapping.transform).matrix2;
        let texel =
            |face: &&mut Face| (face.area().length() / uv_area(face.relief_uvs()) / to_grid.determinant()).abs();
        let widest: f64 = self.faces.iter().map(texel).filter(|area| area.is_finite()).fold(0.0, f64::max);
        widest.sqrt() * f64::from(map.width())
    }

    /// The colour map's alpha and the cutoff, if that cuts a hole in some face.
    fn holes(&self) -> Result<Option<(HeightMap, f32)>> {
        let Some((color, cutoff)) = self.color.as_ref().zip(self.source.alpha_cutoff) else { return Ok(None) };
        let alphas: Vec<u16> = color.pixels().iter().map(|pixel| u16::from(pixel[3]) * 257).collect();
        let alpha: HeightMap = HeightMap::from_u16(color.width(), color.height(), alphas)?;
        let Mapping { transform, wrap } = self.source.color_mapping(self.reader);
        let has_holes = |face: &&mut Face| -> bool {
            let grid =
                face.uvs.iter().map(|&uv| (to_grid(&alpha) * transform).transform_point2(uv).clamp_length_max(1e15));
            let [low, high] = rect_around(grid);
            Heights::new(&alpha, wrap).summary(CellRect::around(low.round(), high.round())).extent.low < cutoff
        };
        Ok(self.faces.iter().any(has_holes).then_some((alpha, cutoff)))
    }

    /// Applies the mask, the blended projection and any alpha holes that the material cannot cut itself to the height
    /// map. If that needs resampling, the faces get new coordinates on the result.
    fn shaped(&mut self, map: &HeightMap, midlevel: f32) -> Result<HeightMap> {
        let Self { reader, projector, mapping, repeat, .. } = *self;
        let (mask, colors) = (reader.mask_map.of(self.source.look.name()), self.source.color_mapping(reader));
        let is_blended: bool = reader.height_projection == Some(Projection::Blended);
        let needs_room: bool = is_blended || self.lies_apart();
        let holes: Option<(HeightMap, f32)> = if needs_room { self.holes()? } else { None };
        if mask.is_none() && !is_blended && holes.is_none() {
            return Ok(map.clone());
        }
        let read = |map: &HeightMap, wrap: [Wrap; 2], uv: DVec2| {
            Heights::new(map, wrap).between(to_grid(map).transform_point2(uv).clamp_length_max(1e15)) as f32
        };
        let masked = |value: f32, uv: DVec2| match mask {
            Some(mask) => midlevel + (value - midlevel) * read(mask, colors.wrap, uv).clamp(0.0, 1.0),
            None => value,
        };
        let heights: Heights<'_> = Heights::new(map, mapping.wrap);
        if !needs_room {
            let to_uv: DAffine2 = to_grid(map).inverse();
            return HeightMap::from_fn(map.width(), map.height(), |column, row| {
                masked(
                    heights.at(column.into(), row.into()),
                    to_uv.transform_point2(UVec2::new(column, row).as_dvec2()),
                )
            });
        }
        let value = |Spot { sample, position, normal, uv }: Spot| -> f32 {
            let uv: DVec2 = colors.transform.transform_point2(uv);
            if holes.as_ref().is_some_and(|(alpha, cutoff)| read(alpha, colors.wrap, uv) < *cutoff) {
                return f32::NAN;
            }
            let blended = || -> f32 {
                let terms = projector.blend(repeat, position, normal).into_iter().filter(|(_, weight)| *weight > 0.0);
                terms.map(|(uv, weight)| read(map, mapping.wrap, uv * repeat.scale) * weight as f32).sum()
            };
            masked(if is_blended { blended() } else { heights.at(sample.x, sample.y) }, uv)
        };
        let shaped: HeightMap = resample(&mut self.faces, to_grid(map) * mapping.transform, midlevel, value)?;
        self.mapping = Mapping { transform: DAffine2::IDENTITY, wrap: [Wrap::Clamp; 2] };
        Ok(shaped)
    }
}

/// The height scale and the midlevel, where no height scale is given.
fn file_or_default(map: &HeightMap, named: Option<&NamedRelief>, midlevel: Option<f64>, depth: f64) -> [f64; 2] {
    let base_and_gain: Option<[f64; 2]> = named.and_then(|named| named.base_and_gain);
    let own_midlevel = base_and_gain.map(|[base, gain]| -base / gain + 0.0).filter(|midlevel| midlevel.is_finite());
    let midlevel: f64 = midlevel.or(own_midlevel).unwrap_or(0.5);
    let [low, high] = map.range().unwrap_or_default().map(f64::from);
    let span: f64 = (high - low).max((high - midlevel).abs()).max((low - midlevel).abs()).max(0.05);
    let visible: f64 = format!("{:.0e}", depth / span).parse().unwrap_or(depth);
    [base_and_gain.map_or(visible, |[_, gain]| gain) * named.map_or(1.0, |named| named.multiplier), midlevel]
}
