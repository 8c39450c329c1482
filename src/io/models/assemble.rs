//! Builds a scene from a draft and the reader's settings.

use std::sync::Arc;
use std::time::Duration;

use glam::DVec4;
use rustc_hash::FxHashMap;

use super::draft::{Draft, DraftMaterial, Face, Set};
use super::instancing::{Added, add_polygons};
use super::maps::Maps;
use super::projection::Projector;
use super::relief::{Plan, default_depth};
use super::{Heritage, Model, ModelReader, Relief};
use crate::clock::Instant;
use crate::error::{Error, ErrorKind, Result};
use crate::io::Channel;
use crate::io::look::{Look, Sets};
use crate::scene::{Material, MaterialId, Polygon, Scene};
use crate::shading::decode_srgb;

pub(super) fn assemble(reader: &ModelReader, mut draft: Draft) -> Result<Model> {
    let (projector, materials) = (Projector::new(&draft), std::mem::take(&mut draft.materials));
    check_names(reader, &materials)?;
    let mut faces: Vec<Face> = std::mem::take(&mut draft.faces);
    let mut own_faces: Vec<Vec<&mut Face>> = materials.iter().map(|_| Vec::new()).collect();
    faces.iter_mut().for_each(|face| own_faces[face.material].push(face));

    let (mut maps, mut plans) = (Maps::default(), Vec::<Plan<'_>>::new());
    for (material, faces) in materials.into_iter().zip(own_faces) {
        let part: String = format!("material {:?}", material.look.name());
        plans
            .push(Plan::new(reader, &projector, material, faces, &mut maps, &mut draft).map_err(|it| it.within(part))?);
    }
    let (depth, bare) = (default_depth(&plans, &projector), plans.iter().map(|plan| plan.bare_faces).sum::<usize>());
    let (mut scene, mut pyramid_time) = (Scene::new(), Duration::ZERO);
    let (mut ids, mut reliefs): (Vec<MaterialId>, Vec<Relief>) = (Vec::new(), Vec::new());
    let mut looks: FxHashMap<MaterialId, Look> = FxHashMap::default();
    for mut plan in plans {
        let part: String = format!("material {:?}", plan.source.look.name());
        let material: Material = plan.material(depth).map_err(|error| error.within(part))?;
        let (has_relief, height_scale, midlevel) =
            (material.height.is_some(), material.height_scale, material.midlevel);
        let start: Instant = Instant::now();
        let id: MaterialId = scene.add_material(material)?;
        pyramid_time += start.elapsed();
        reliefs.extend(has_relief.then_some(Relief { material: id, file: plan.file, height_scale, midlevel }));
        looks.insert(id, plan.source.look);
        ids.push(id);
    }
    if bare > 0 {
        draft
            .warnings
            .push(format!("{bare} of {} faces have no texture coordinates and get a box projection", faces.len()));
    }
    if reader.vertex_mask.is_some() && faces.iter().all(|face| face.other(Set::Colors(0)).is_none()) {
        let remedy: &str = "export the model with them, or mask by a map";
        return Err(Error::new(ErrorKind::InvalidSetting, "vertex mask", "no face has vertex colours", remedy));
    }

    let mut polygons: Vec<(Polygon, MaterialId)> = Vec::with_capacity(faces.len());
    let mut wants_relief: Vec<bool> = Vec::with_capacity(faces.len());
    for face in faces {
        let (id, has_area, place) = (ids[face.material], face.area().try_normalize().is_some(), face.place);
        let polygon: Polygon = polygon(face, &looks[&id].sets, reader.vertex_mask, draft.has_linear_colors);
        // The model validates its polygons too, but its errors could give only an index, not a place in the file.
        let material: &Material = scene.material(id)?;
        (polygon.check("").and_then(|()| polygon.check_with(material, "")))
            .map_err(|error| error.about(draft.name_of(place)))?;
        wants_relief.push(has_area && material.heights().is_some());
        polygons.push((polygon, id));
    }
    let Added { model: id, instances, polygons } = add_polygons(&mut scene, polygons, reader, &draft)?;
    let is_left_plain = |&index: &usize| wants_relief[index] && scene.has_relief(polygons[index]).is_ok_and(|has| !has);
    let (left_plain, total) = ((0..wants_relief.len()).filter(is_left_plain).count(), wants_relief.len());
    if left_plain > 0 {
        draft
            .warnings
            .push(format!("{left_plain} of {total} faces stay plain, as their texture coordinates have no area"));
    }
    let is_projected: bool = bare > 0 || reader.projection.or(reader.own_projection()).is_some();
    draft.hierarchy.share(is_projected || reader.hold.has_faces());
    let (Draft { warnings, files, hierarchy, credits, unkept, .. }, height_maps) = (draft, maps.named);
    let heritage: Arc<Heritage> = Arc::new(Heritage { hierarchy, credits, unkept });
    Ok(Model { scene, id, instances, reliefs, warnings, files, height_maps, pyramid_time, looks, heritage })
}

fn polygon(face: Face, sets: &Sets, mask: Option<Channel>, has_linear_colors: bool) -> Polygon {
    let at = |set: Set, corner: usize| face.other(set).map(|values| values[corner]);
    let color = |set: usize, corner: usize| at(Set::Colors(set), corner).map_or(DVec4::ONE, DVec4::saturate);
    let mut carried: Vec<f64> = Vec::new();
    for corner in 0..face.positions.len() {
        for set in (0..sets.uvs).filter(|&set| sets.place_of_uvs(set).is_some()) {
            let other = || at(Set::Uvs(set), corner).unwrap_or_default().truncate().truncate();
            carried.extend(if set == sets.main { face.uvs[corner] } else { other() }.to_array());
        }
        for color in (0..sets.colors).map(|set| color(set, corner)) {
            carried.extend(if has_linear_colors { color } else { color.map(decode_srgb).with_w(color.w) }.to_array());
        }
    }
    let share = |channel: Channel, color: DVec4| match channel {
        Channel::Luma => color.dot(DVec4::new(0.299, 0.587, 0.114, 0.0)).min(1.0),
        band => color[band as usize],
    };
    let shares = mask.iter().flat_map(|&channel| (0..face.positions.len()).map(move |it| share(channel, color(0, it))));
    let shares: Vec<f64> = shares.collect();
    let polygon: Polygon = Polygon::new(face.positions).uvs(face.uvs).normals(face.normals).height_uvs(face.height_uvs);
    polygon.mask(shares).carrying(carried).tolerant()
}

fn check_names(reader: &ModelReader, materials: &[DraftMaterial]) -> Result<()> {
    let names = || materials.iter().map(|material| material.look.name()).filter(|name| !name.is_empty());
    let Some(unknown) = reader.names().into_iter().find(|&wanted| names().all(|name| name != wanted)) else {
        return Ok(());
    };
    let known: Vec<String> = names().take(20).map(|name| format!("{name:?}")).collect();
    let remedy: String = match known[..] {
        [] => "give the setting without a name, as the model names no materials".into(),
        _ => format!("choose from {}", known.join(", ")),
    };
    Err(Error::new(ErrorKind::InvalidSetting, format!("material {unknown:?}"), "no face uses it", remedy))
}
