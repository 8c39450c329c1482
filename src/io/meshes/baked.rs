//! Converts bakes to a file's [`Content`].

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use glam::{DAffine2, DVec2, DVec3, Vec2, Vec3};

use super::content::{Content, Level, Object, Surface};
use super::lighting::{Lighting, Lights, Lit};
use super::shading::Shading;
use super::slopes::Sloped;
use crate::bake::{Baked, Dressed, Kind, Shade, Solid, Source, Triangle};
use crate::error::Result;
use crate::io::look::{Look, NORMAL_SLOT, Sets};
use crate::scene::{Linear, Material, MaterialId};

/// The materials of the scene that was baked.
pub(super) type Materials = BTreeMap<MaterialId, (Material, Look)>;

pub(super) fn content(levels: &[&Baked], materials: &Materials, shading: Shading) -> Result<Content<'static>> {
    let mut sources: BTreeMap<MaterialId, Vec<&Source>> = BTreeMap::new();
    for solid in levels.iter().take(1).flat_map(|baked| baked.solids.iter()) {
        solid.sources.iter().for_each(|source| sources.entry(source.material).or_default().push(source));
    }
    let (mut lights, mut lit) = (Lights::new(shading), BTreeMap::<MaterialId, Lit<'_>>::new());
    for (id, sources) in sources {
        if let Some((material, look)) = materials.get(&id) {
            lit.insert(id, lights.add(material, look, &sources)?);
        }
    }
    let Lights { looks, mut warnings, .. } = lights;
    warnings.extend(levels.first().map(|finest| missing_relief(finest, materials)).unwrap_or_default());
    let level = |baked: &&Baked| -> Result<Level<'static>> {
        let objects = baked.solids.iter().map(|solid| object(solid, &lit, shading));
        Ok(Level { objects: objects.collect::<Result<_>>()?, error: baked.error() })
    };
    Ok(Content { levels: levels.iter().map(level).collect::<Result<_>>()?, looks, warnings })
}

/// A warning for each material that has polygons but no triangles, and one if no triangle shows any relief.
fn missing_relief(baked: &Baked, materials: &Materials) -> Vec<String> {
    let (mut unseen, mut has_relief) = (BTreeSet::<MaterialId>::new(), false);
    unseen.extend(baked.solids.iter().flat_map(|solid| solid.sources.iter().map(|source| source.material)));
    let expects_relief: bool = unseen.iter().filter_map(|id| materials.get(id)).any(|it| it.0.field().is_some());
    for solid in baked.solids.iter() {
        for run in solid.triangles.chunk_by(|a, b| (a.source, a.kind) == (b.source, b.kind)) {
            unseen.remove(&solid.sources[run[0].source as usize].material);
            has_relief |= run[0].kind != Kind::Plain;
        }
    }
    let cut_away = unseen.iter().filter_map(|id| materials.get(id)).map(|(material, _)| {
        let name: &str = material.name();
        format!("nothing is left of the material {name:?}; check its alpha cutoff and its height map's holes")
    });
    let is_plain: bool = expects_relief && !has_relief && baked.triangle_count() > 0;
    let plain: &str = "the bake has no relief; lower --error, or raise --max-triangles or --height-scale";
    cut_away.chain(is_plain.then(|| plain.into())).collect()
}

fn object(solid: &Solid, lit: &BTreeMap<MaterialId, Lit<'_>>, shading: Shading) -> Result<Object<'static>> {
    let creased: OnceLock<Vec<[Vec3; 3]>> = OnceLock::new();
    let facets = solid.sources.iter().map(|it| lit.get(&it.material).map(|lit| (lit, Sloped::new(it, lit.material))));
    let facets: Vec<Option<(&Lit<'_>, Sloped<'_>)>> = facets.collect();
    let dressed = solid.dress(|number, triangle, source| {
        let own: Option<&(&Lit<'_>, Sloped<'_>)> = facets[triangle.source as usize].as_ref();
        let along = || own.map_or(source.chart.uv, |(lit, _)| own_texture_uvs(lit.look, source));
        match own.map(|(lit, facet)| (&lit.lighting, lit, facet)) {
            Some((Lighting::Textured { variants, .. }, lit, facet)) => {
                let middle: DVec2 =
                    triangle.wedges.iter().map(|&it| solid.wedges[it as usize].grid).sum::<DVec2>() / 3.0;
                let middle: DVec2 = if triangle.kind == Kind::Relief { middle } else { source.confined(middle) };
                let normals: [Vec3; 3] = ramped(solid, triangle, facet, middle, lit.material);
                Shade { variant: variants.at(facet, middle), normals, along: source.chart.height_uv }
            }
            Some((Lighting::Smooth, ..)) => Shade { variant: 0, normals: solid.smooth(triangle), along: along() },
            _ => Shade { variant: 0, normals: creased.get_or_init(|| solid.creased())[number], along: along() },
        }
    });
    let surfaces = dressed.into_iter().map(|(id, variant, dressed)| match lit.get(&id) {
        Some(lit) => surface(dressed, lit, variant, shading),
        None => Surface::new(Cow::Owned(dressed.mesh), None),
    });
    let (origin, step, stretch) = (solid.storage.origin, solid.storage.step.map(DVec3::splat), solid.storage.stretch());
    Ok(Object { origin, step, stretch, ..Object::new(surfaces.collect::<Result<_>>()?) })
}

/// The plain normals, tilted by a fade's gradient. A normal texture shows the relief's slopes scaled by the fade, but
/// not the ramp that the fade makes of a plateau.
fn ramped(solid: &Solid, triangle: &Triangle, facet: &Sloped<'_>, middle: DVec2, material: &Material) -> [Vec3; 3] {
    let mut normals: [Vec3; 3] = solid.smooth(triangle);
    let ramp = facet.fade(middle).filter(|fade| triangle.kind == Kind::Relief && (fade.du, fade.dv) != (0.0, 0.0));
    let Some((fade, heights)) = ramp.zip(material.base_heights()) else { return normals };
    for (normal, wedge) in normals.iter_mut().zip(triangle.wedges) {
        let (up, grid) = (normal.as_dvec3(), solid.wedges[wedge as usize].grid);
        let offset: f64 = material.offset(heights.between(facet.to_grid.transform_point2(grid)));
        *normal =
            (up - facet.source.chart.uphill(up, DVec2::new(fade.du, fade.dv) * offset)).normalize_or(up).as_vec3();
    }
    normals
}

/// The texture coordinates of a material's own normal texture, or else of its colour map.
fn own_texture_uvs(look: &Look, source: &Source) -> Linear<DVec2> {
    let place: Option<usize> = look.texture(NORMAL_SLOT).and_then(|texture| look.sets.place_of_uvs(texture.set()));
    match place.and_then(|place| source.carried.get(place..place + 2)) {
        Some([u, v]) => {
            Linear { base: DVec2::new(u.base, v.base), du: DVec2::new(u.du, v.du), dv: DVec2::new(u.dv, v.dv) }
        }
        _ => source.chart.uv,
    }
}

fn surface(mut dressed: Dressed, lit: &Lit<'_>, variant: usize, shading: Shading) -> Result<Surface<'static>> {
    let (sets, look): (&Sets, usize) = (&lit.look.sets, lit.first_look + variant);
    let in_range = |colors: Vec<[f32; 4]>| colors.into_iter().map(|it| it.map(|band| band.clamp(0.0, 1.0))).collect();
    let colors = (0..sets.colors).map(|set| in_range(dressed.carried(sets.place_of_colors(set)))).collect();
    let mut more_uvs: Vec<Vec<[f32; 2]>> = Vec::new();
    // Formats other than GLB have only one set, which is the colour map's.
    if shading.normals.is_some() {
        let set =
            |set: usize| sets.place_of_uvs(set).map_or_else(|| dressed.mesh.uvs.clone(), |it| dressed.carried(it));
        more_uvs.extend((0..sets.uvs).map(set));
        dressed.mesh.uvs = more_uvs.remove(0);
    }
    let moved = |transform: DAffine2| -> Vec<[f32; 2]> {
        dressed
            .height_uvs
            .iter()
            .map(|&uv| transform.transform_point2(Vec2::from(uv).as_dvec2()).as_vec2().into())
            .collect()
    };
    match lit.lighting {
        Lighting::Textured { own_set: Some(transform), .. } => more_uvs.push(moved(transform)),
        Lighting::Layered(transform) => dressed.mesh.uvs = moved(transform),
        _ => {}
    }
    Ok(Surface { more_uvs, colors, ..Surface::new(Cow::Owned(dressed.mesh), Some(look))? })
}
