//! From a draft and the reader's settings to a scene.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;

use super::draft::{Draft, DraftMaterial, Link, NamedRelief};
use super::{Model, ModelReader, Relief};
use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, HeightMap};
use crate::io::look::{Look, Picture};
use crate::io::source::Source;
use crate::io::{HeightReader, picture};
use crate::scene::{Material, MaterialId, ModelId, Polygon, Scene};

/// Decodes each picture once, so that materials which name the same one share its patches.
struct Assembler<'a> {
    reader: &'a ModelReader,
    draft: Draft,
    colors: FxHashMap<String, ColorMap>,
    heights: FxHashMap<(String, HeightReader), HeightMap>,
}

pub(super) fn assemble(reader: &ModelReader, mut draft: Draft) -> Result<Model> {
    let mut materials: Vec<DraftMaterial> = std::mem::take(&mut draft.materials);
    check_names(reader, &materials)?;
    for material in &mut materials {
        let scale: DVec2 = DVec2::splat(reader.uv_scale.unwrap_or(1.0));
        material.uv_transform = DAffine2::from_scale(scale) * material.uv_transform;
        material.wrap = reader.wrap.map_or(material.wrap, |wrap| [wrap; 2]);
    }
    let depth: f64 = default_depth(&draft, &materials);

    let mut assembler: Assembler =
        Assembler { reader, draft, colors: FxHashMap::default(), heights: FxHashMap::default() };
    let mut scene: Scene = Scene::new();
    let (mut ids, mut reliefs): (Vec<MaterialId>, Vec<Relief>) = (Vec::new(), Vec::new());
    let mut looks: FxHashMap<MaterialId, Look> = FxHashMap::default();
    let mut pyramid_time: Duration = Duration::ZERO;
    for mut source in materials {
        let part: String = format!("material {:?}", source.look.name());
        let mut material: Material = assembler.colored(&mut source).map_err(|error| error.within(&part))?;
        let heights = assembler.heights(&source).map_err(|error| error.within(&part))?;
        let file: Option<PathBuf> = heights.as_ref().and_then(|(_, file)| file.clone());
        if let Some((map, _)) = heights {
            material = scaled(reader, material, map, source.relief.as_ref().filter(|_| file.is_some()), depth);
        }
        let (has_relief, height_scale, midlevel) =
            (material.height.is_some(), material.height_scale, material.midlevel);
        let start: Instant = Instant::now();
        let id: MaterialId = scene.add_material(material)?;
        pyramid_time += start.elapsed();
        reliefs.extend(has_relief.then_some(Relief { material: id, file, height_scale, midlevel }));
        looks.insert(id, source.look);
        ids.push(id);
    }

    let mut draft: Draft = assembler.draft;
    let mut polygons: Vec<(Polygon, MaterialId)> = Vec::with_capacity(draft.faces.len());
    let mut wants_relief: Vec<bool> = Vec::with_capacity(draft.faces.len());
    for face in std::mem::take(&mut draft.faces) {
        let (id, has_area) = (ids[face.material], face.area().try_normalize().is_some());
        let polygon: Polygon = Polygon::new(face.positions).uvs(face.uvs).normals(face.normals).tolerant();
        // The model checks them too, but could name only their number.
        let material: &Material = scene.material(id)?;
        (polygon.check("").and_then(|()| polygon.check_with(material, "")))
            .map_err(|error| Error::new(error.kind(), draft.name_of(face.place), error.cause(), error.remedy()))?;
        wants_relief.push(has_area && material.heights().is_some());
        polygons.push((polygon, id));
    }
    let id: ModelId = scene.add_model(crate::scene::Model::new(polygons)?)?;
    let is_left_plain =
        |&index: &usize| wants_relief[index] && scene.has_relief(id.polygon(index)).is_ok_and(|has| !has);
    let (left_plain, total) = ((0..wants_relief.len()).filter(is_left_plain).count(), wants_relief.len());
    if left_plain > 0 {
        draft
            .warnings
            .push(format!("{left_plain} of {total} faces stay plain, as their texture coordinates have no area"));
    }
    Ok(Model { scene, id, reliefs, warnings: draft.warnings, files: draft.files, pyramid_time, looks })
}

fn check_names(reader: &ModelReader, materials: &[DraftMaterial]) -> Result<()> {
    let names = || materials.iter().map(|material| material.look.name()).filter(|name| !name.is_empty());
    let Some((unknown, _)) = reader.named_maps.iter().find(|(wanted, _)| names().all(|name| name != wanted)) else {
        return Ok(());
    };
    let known: Vec<String> = names().take(20).map(|name| format!("{name:?}")).collect();
    let remedy: String = match known[..] {
        [] => "give the height map without a name, as the model names no materials".into(),
        _ => format!("choose from {}", known.join(", ")),
    };
    Err(Error::new(ErrorKind::InvalidSetting, format!("material {unknown:?}"), "no face uses it", remedy))
}

/// A depth of relief that shows on this model without bloating it, in world units.
fn default_depth(draft: &Draft, materials: &[DraftMaterial]) -> f64 {
    let (mut world_area, mut uv_area): (f64, f64) = (0.0, 0.0);
    for face in &draft.faces {
        let spokes = || face.uvs.iter().map(|&uv| uv - face.uvs[0]);
        let area: f64 = spokes().zip(spokes().skip(1)).map(|(a, b)| a.perp_dot(b)).sum();
        uv_area += (area * materials[face.material].uv_transform.matrix2.determinant()).abs();
        world_area += face.area().length();
    }
    let [low, high] = draft.bounds();
    (0.03 * (world_area / uv_area).sqrt()).min(0.02 * (high - low).max_element())
}

/// Gives `material` its relief. The reader's settings come first, then the file's, then the defaults.
fn scaled(
    reader: &ModelReader,
    material: Material,
    map: HeightMap,
    named: Option<&NamedRelief>,
    depth: f64,
) -> Material {
    let base_and_gain: Option<[f64; 2]> = named.and_then(|named| named.base_and_gain);
    let own_midlevel = base_and_gain.map(|[base, gain]| -base / gain + 0.0).filter(|midlevel| midlevel.is_finite());
    let midlevel: f64 = reader.midlevel.or(own_midlevel).unwrap_or(0.5);
    let [low, high] = map.range().unwrap_or_default().map(f64::from);
    let span: f64 = (high - low).max((high - midlevel).abs()).max((low - midlevel).abs()).max(0.05);
    let visible: f64 = format!("{:.0e}", depth / span).parse().unwrap_or(depth);
    let own_scale: f64 = base_and_gain.map_or(visible, |[_, gain]| gain) * named.map_or(1.0, |named| named.multiplier);
    material.height_map(map).height_scale(reader.height_scale.unwrap_or(own_scale)).midlevel(midlevel)
}

impl Assembler<'_> {
    /// The material without its relief. Brings its look into line.
    fn colored(&mut self, source: &mut DraftMaterial) -> Result<Material> {
        let mut color: Option<(ColorMap, Picture)> = None;
        if let Some(map) = &self.reader.color_map {
            source.alpha_cutoff = None;
            source.look.set_factor([1.0; 4]);
            source.look.set_cutoff(None);
            color = Some((map.clone(), Picture::Pixels(map.clone())));
        } else {
            if let Some(link) = &source.color {
                color = Some((self.color(link)?, Picture::of(self.draft.open(link)?)?));
            }
            if let Some(link) = &source.mask {
                let map: ColorMap = masked(color.as_ref().map(|(map, _)| map), &self.color(link)?)?;
                source.look.set_cutoff(source.alpha_cutoff);
                color = Some((map.clone(), Picture::Pixels(map)));
            }
        }
        let [u_axis, v_axis, offset] = source.uv_transform.to_cols_array_2d();
        let mut material: Material = Material::plain()
            .named(source.look.name())
            .tint(source.look.factor().map(|band| band as f32))
            .uv_transform(u_axis, v_axis, offset)
            .wrap_each(source.wrap[0], source.wrap[1])
            .see_through(source.is_see_through)
            .edge_fade(self.reader.edge_fade);
        if let Some((map, picture)) = color {
            source.look.set_color(picture, source.wrap);
            material = material.color_map(map);
        }
        if self.reader.alpha_cutoff.is_some() {
            source.look.set_cutoff(self.reader.alpha_cutoff);
        }
        if self.reader.wrap.is_some() {
            source.look.textures.iter_mut().for_each(|texture| texture.wrap = source.wrap);
        }
        Ok(self.reader.alpha_cutoff.or(source.alpha_cutoff).into_iter().fold(material, Material::alpha_cutoff))
    }

    fn color(&mut self, link: &Link) -> Result<ColorMap> {
        let source: Arc<Source> = self.draft.open(link)?;
        if !self.colors.contains_key(&source.name) {
            self.colors.insert(source.name.clone(), picture::decode_color(&source)?);
        }
        Ok(self.colors[&source.name].clone())
    }

    /// A material's height map, and its file if the model named it.
    fn heights(&mut self, material: &DraftMaterial) -> Result<Option<(HeightMap, Option<PathBuf>)>> {
        let by_name = self.reader.named_maps.iter().rfind(|(name, _)| name == material.look.name());
        if let Some(map) = by_name.map(|(_, map)| map).or(self.reader.height_map.as_ref()) {
            return Ok(Some((map.clone(), None)));
        }
        let Some(named) = &material.relief else { return Ok(None) };
        let source: Arc<Source> = self.draft.open(&Link::File(named.file.clone()))?;
        let reader: HeightReader =
            named.channel.into_iter().fold(self.reader.height_reader.clone(), HeightReader::channel);
        let key: (String, HeightReader) = (source.name.clone(), reader);
        let map: HeightMap = match self.heights.get(&key).map_or_else(|| key.1.decode(&source), |map| Ok(map.clone())) {
            Err(error) if named.may_be_normals && error.kind() == ErrorKind::Ambiguous => {
                self.draft
                    .warnings
                    .push(format!("{} is coloured like a normal map, so it gives no relief", source.name));
                return Ok(None);
            }
            decoded => decoded?,
        };
        self.heights.insert(key, map.clone());
        Ok(Some((map, Some(source.name.clone().into()))))
    }
}

/// `color`, or white, with `mask` as its alpha: the mask's own alpha if it has any, else its red.
fn masked(color: Option<&ColorMap>, mask: &ColorMap) -> Result<ColorMap> {
    let band: usize = if mask.pixels().iter().any(|pixel| pixel[3] < u8::MAX) { 3 } else { 0 };
    let [width, height] = color
        .into_iter()
        .fold([mask.width(), mask.height()], |[width, height], map| [width.max(map.width()), height.max(map.height())]);
    let pixel = |index: u32| {
        let at = |map: &ColorMap| {
            let (column, row) = (index % width * map.width() / width, index / width * map.height() / height);
            map.pixels()[(row * map.width() + column) as usize]
        };
        let [red, green, blue, _] = color.map_or([u8::MAX; 4], at);
        [red, green, blue, at(mask)[band]]
    };
    crate::height::check_size("mask", width, height, None)?;
    ColorMap::from_rgba8(width, height, (0..width * height).flat_map(pixel).collect::<Vec<u8>>())
}
