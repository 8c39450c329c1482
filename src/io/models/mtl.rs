//! Wavefront MTL.

use std::path::Path;

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::draft::{Draft, DraftMaterial, Link, NamedRelief, corrupt};
use super::statements::{Statement, finite, statements};
use crate::error::Result;
use crate::height::Wrap;
use crate::io::Channel;
use crate::io::look::{GLOW_SLOT, Look, NORMAL_SLOT, Picture};
use crate::io::source::text_of;

/// The materials of every `mtllib` statement, by name.
pub(super) fn read_all(libraries: &[String], draft: &mut Draft) -> Result<FxHashMap<String, DraftMaterial>> {
    let mut materials: FxHashMap<String, DraftMaterial> = FxHashMap::default();
    for statement in libraries {
        // In the specification spaces separate names, but exporters write single names that contain spaces.
        let exists = |name: &&str| matches!(draft.available.size(&draft.find(name)), Ok(Some(_)));
        let names: Vec<&str> = match exists(&statement.as_str()) {
            true => vec![statement],
            false => statement.split_whitespace().collect(),
        };
        if !names.iter().all(exists) {
            draft.warnings.push(format!("the material library {statement:?} is missing, so its materials are plain"));
            continue;
        }
        for name in names {
            let path = draft.find(name);
            // Exporters leave an empty library beside a model without materials.
            if draft.available.has_bytes(&path) {
                let source = draft.open(&Link::File(name.into()))?;
                let folder: &Path =
                    path.parent().and_then(|at| at.strip_prefix(&draft.folder).ok()).unwrap_or(Path::new(""));
                for material in read(&source.bytes, folder, draft).map_err(|error| error.within(&source.name))? {
                    materials.entry(material.look.name().into()).or_insert(material);
                }
            }
        }
    }
    Ok(materials)
}

/// `folder` is the library's folder relative to the model's. The library's picture paths are relative to it.
fn read(bytes: &[u8], folder: &Path, draft: &mut Draft) -> Result<Vec<DraftMaterial>> {
    let mut definitions: Vec<Definition> = Vec::new();
    for Statement { keyword, rest, .. } in statements(&text_of(bytes)) {
        if keyword == "newmtl" {
            let name: String = if rest.is_empty() { "unnamed".into() } else { rest };
            definitions.push(Definition { name, statements: FxHashMap::default() });
        } else if let Some(definition) = definitions.last_mut() {
            definition.statements.insert(keyword, rest);
        }
    }
    definitions.iter().map(|definition| convert(definition, folder, draft)).collect()
}

/// A `newmtl` and the statements after it, by keyword. If a keyword is repeated, the later statement is used.
struct Definition {
    name: String,
    statements: FxHashMap<String, String>,
}

fn convert(source: &Definition, folder: &Path, draft: &mut Draft) -> Result<DraftMaterial> {
    let part: String = format!("material {:?}", source.name);
    let find = |keywords: &[&str]| keywords.iter().find_map(|&keyword| source.statements.get(keyword));
    let map = |keywords: &[&str]| {
        let statement = find(keywords).filter(|statement| !statement.is_empty());
        statement.map(|statement| Map::parse(statement, folder).map_err(|cause| corrupt(&part, cause))).transpose()
    };
    let (color, mask) = (map(&["map_kd"])?, map(&["map_d"])?);
    let displacement: Option<Map> = map(&["disp", "map_disp"])?;
    let is_bump: bool = displacement.is_none();
    let relief: Option<Map> = displacement.or(map(&["bump", "map_bump"])?);

    let mut material: DraftMaterial = DraftMaterial::new(Look::named(&source.name));
    let bands = |keyword: &str| -> Option<[f64; 3]> {
        let numbers = find(&[keyword])?.split_whitespace().map_while(finite);
        match numbers.map(|band| band.clamp(0.0, 1.0)).collect::<Vec<f64>>()[..] {
            [red, green, blue, ..] => Some([red, green, blue]),
            [grey] => Some([grey; 3]),
            _ => None,
        }
    };
    let share =
        |keyword: &str| Some(find(&[keyword])?.split_whitespace().next_back().and_then(finite)?.clamp(0.0, 1.0));
    let opacity: f64 = share("d").or(share("tr").map(|transparency| 1.0 - transparency)).unwrap_or(1.0);
    // Some exporters write black where a picture gives the colour.
    let [red, green, blue] = bands("kd").filter(|bands| color.is_none() || *bands != [0.0; 3]).unwrap_or([1.0; 3]);
    material.look.set_factor([red, green, blue, if mask.is_some() { 1.0 } else { opacity }]);
    material.is_see_through = opacity < 1.0;
    let fields: &mut Value = &mut material.look.material;
    if material.is_see_through {
        fields["alphaMode"] = json!("BLEND");
    }
    bands("ke")
        .into_iter()
        .filter(|bands| *bands != [0.0; 3])
        .for_each(|bands| fields["emissiveFactor"] = json!(bands));
    for (keyword, field) in [("pr", "roughnessFactor"), ("pm", "metallicFactor")] {
        share(keyword).into_iter().for_each(|share| fields["pbrMetallicRoughness"][field] = json!(share));
    }
    if let Some(first) = color.as_ref().or(relief.as_ref()).or(mask.as_ref()) {
        (material.uv_transform, material.sampler.wrap) = (first.transform, [first.wrap; 2]);
    }
    for keyword in ["map_Ke", "norm", "map_Ka", "map_Ks", "map_Ns", "map_Pr", "map_Pm", "refl"] {
        let Some(statement) = find(&[&keyword.to_lowercase()]) else { continue };
        let map: Option<Map> = Map::parse(statement, folder).ok().filter(|map| map.transform == material.uv_transform);
        if map.and_then(|map| add_texture(&mut material, keyword, map, draft)).is_none() {
            draft.unkept.insert(keyword.into());
        }
    }
    material.alpha_cutoff = mask.is_some().then_some(0.5);
    material.color = color.map(|map| Link::File(map.file));
    material.mask = mask.map(|map| Link::File(map.file));
    material.relief = relief.map(|Map { file, channel, base_and_gain, multiplier, transform, wrap }| NamedRelief {
        file,
        channel,
        base_and_gain,
        multiplier,
        is_bump,
        transform,
        wrap,
    });
    Ok(material)
}

/// Adds a picture that glTF has a slot for, if it can be read. Only a bake uses it, so a failure is not an error.
fn add_texture(material: &mut DraftMaterial, keyword: &str, map: Map, draft: &mut Draft) -> Option<()> {
    let (_, slot) = [("map_Ke", GLOW_SLOT), ("norm", NORMAL_SLOT)].into_iter().find(|it| it.0 == keyword)?;
    let picture: Picture = draft.open(&Link::File(map.file)).and_then(Picture::of).ok()?;
    material.look.set_texture(slot, json!({}), picture, [map.wrap; 2].into());
    if slot != NORMAL_SLOT && material.look.material["emissiveFactor"].is_null() {
        material.look.material["emissiveFactor"] = json!([1, 1, 1]);
    }
    Some(())
}

/// A statement that names a picture.
struct Map {
    file: String,
    transform: DAffine2,
    wrap: Wrap,
    channel: Option<Channel>,
    base_and_gain: Option<[f64; 2]>,
    multiplier: f64,
}

impl Map {
    fn parse(statement: &str, folder: &Path) -> Result<Self, String> {
        let (mut offset, mut scale): (DVec2, DVec2) = (DVec2::ZERO, DVec2::ONE);
        let (mut wrap, mut channel, mut base_and_gain, mut multiplier) = (Wrap::Repeat, None, None, 1.0);
        // 3ds Max writes -bm after the name.
        let swapped: Option<String> = (statement.rsplit_once(" -bm "))
            .filter(|(_, value)| finite(value.trim()).is_some())
            .map(|(start, value)| format!("-bm {value} {start}"));
        let mut rest: &str = swapped.as_deref().unwrap_or(statement);
        while let Some((option, after)) = split_word(rest).filter(|(word, _)| word.starts_with('-')) {
            let most: usize = match option {
                "-o" | "-s" | "-t" => 3,
                "-mm" => 2,
                "-bm" | "-boost" | "-texres" => 1,
                "-clamp" | "-imfchan" | "-blendu" | "-blendv" | "-cc" | "-type" | "-colorspace" => 0,
                _ => return Err(format!("{option} is not an option of a map")),
            };
            let lacking = || format!("{option} has no usable value, or no file follows it");
            let (word, after) = split_word(after).ok_or_else(lacking)?;
            rest = after;
            let mut numbers: Vec<f64> = if most > 0 { vec![finite(word).ok_or_else(lacking)?] } else { Vec::new() };
            while let Some((number, after)) = split_word(rest).and_then(|(word, after)| Some((finite(word)?, after)))
                && numbers.len() < most
            {
                numbers.push(number);
                rest = after;
            }
            let pair = |default: f64| [numbers[0], numbers.get(1).copied().unwrap_or(default)];
            match (option, word) {
                ("-o", _) => offset = pair(0.0).into(),
                ("-s", _) => scale = pair(1.0).into(),
                ("-mm", _) => base_and_gain = Some(pair(1.0)),
                ("-bm", _) => multiplier = numbers[0],
                ("-clamp", "on") => wrap = Wrap::Clamp,
                ("-imfchan", "r") => channel = Some(Channel::Red),
                ("-imfchan", "g") => channel = Some(Channel::Green),
                ("-imfchan", "b") => channel = Some(Channel::Blue),
                ("-imfchan", "m") => channel = Some(Channel::Alpha),
                ("-imfchan", "l") => channel = Some(Channel::Luma),
                _ => {}
            }
        }
        // The options count v from the bottom.
        let shift: DVec2 = DVec2::new(offset.x, 1.0 - scale.y - offset.y);
        let transform: DAffine2 = DAffine2::from_scale_angle_translation(scale, 0.0, shift);
        let file: String = folder.join(rest.trim_matches('"')).to_string_lossy().into();
        Ok(Self { file, transform, wrap, channel, base_and_gain, multiplier })
    }
}

/// The first word and what follows it. The last word is never split off, as it is the file's name.
fn split_word(text: &str) -> Option<(&str, &str)> {
    text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
}
