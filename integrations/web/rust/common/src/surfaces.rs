//! Materials and polygons, from the objects that describe them.

use basrelief::glam::{DVec2, DVec3, Vec2, Vec3};
use basrelief::{ErrorKind, HeightMap, Material, Polygon};

use crate::{Failure, Fields, Outcome, WRAPS};

/// Reads a `Material`. The caller reads its height map separately.
pub fn material(given: &Fields, heights: Option<HeightMap>) -> Outcome<Material> {
    let mut material: Material = match heights {
        Some(map) if given.optional("terrain", Fields::flag)? == Some(true) => Material::terrain(map),
        Some(map) => Material::new(map),
        None => Material::plain(),
    };
    material = given.set(material, "heightScale", Fields::number, Material::height_scale)?;
    material = given.set(material, "midlevel", Fields::number, Material::midlevel)?;
    material = given.set(material, "edgeFade", Fields::number, Material::edge_fade)?;
    material = given.set(material, "doubleSided", Fields::flag, Material::double_sided)?;
    material = given.set(material, "seeThrough", Fields::flag, Material::see_through)?;
    let wraps = |wrap: &Fields| wrap.pair(|it| it.choice(WRAPS));
    material = given.set(material, "wrap", wraps, |it, [u, v]| it.wrap_each(u, v))?;
    given.set(material, "heightUvTransform", Fields::numbers, |it, [a, b, c, d, e, f]| {
        it.height_uv_transform([a, b], [c, d], [e, f])
    })
}

/// A polygon for each triangle of a mesh.
pub fn polygons(mesh: &Fields) -> Outcome<Vec<Polygon>> {
    let positions: Vec<[f32; 3]> = mesh.get("positions").vectors()?;
    let normals: Vec<[f32; 3]> = attribute(mesh, "normals", positions.len())?;
    let uvs: Vec<[f32; 2]> = attribute(mesh, "uvs", positions.len())?;
    let lightmap_uvs: Vec<[f32; 2]> = attribute(mesh, "lightmapUvs", positions.len())?;
    let triangles: Vec<[u32; 3]> = mesh.get("triangles").triangles()?;
    if triangles.as_flattened().iter().any(|&index| index as usize >= positions.len()) {
        let cause: String = format!("an index is past the {} positions", positions.len());
        return Err(Failure::new(ErrorKind::InvalidPolygon, "triangles", cause, "count from 0"));
    }
    let polygon = |corners: &[u32; 3]| -> Polygon {
        let points = |list| at(list, corners).map(|point| -> DVec3 { Vec3::from_array(point).as_dvec3() });
        let places = |list| at(list, corners).map(|place| -> DVec2 { Vec2::from_array(place).as_dvec2() });
        let polygon: Polygon = Polygon::new(points(&positions)).normals(points(&normals)).uvs(places(&uvs)).tolerant();
        if lightmap_uvs.is_empty() { polygon } else { polygon.lightmap_uvs(places(&lightmap_uvs)) }
    };
    Ok(triangles.iter().map(polygon).collect())
}

/// The attribute's values at the corners, or none if the mesh lacks the attribute.
fn at<T: Copy>(attribute: &[T], corners: &[u32; 3]) -> impl Iterator<Item = T> {
    corners.iter().filter_map(|&index| attribute.get(index as usize).copied())
}

fn attribute<const N: usize>(mesh: &Fields, name: &'static str, vertices: usize) -> Outcome<Vec<[f32; N]>> {
    match mesh.optional(name, Fields::vectors)? {
        Some(values) if values.len() != vertices => Err(mesh.get(name).refusal("one for each position, or none")),
        values => Ok(values.unwrap_or_default()),
    }
}
