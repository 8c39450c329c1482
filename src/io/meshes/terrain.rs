//! Converts a meshed map to a file's [`Content`].

use std::borrow::Cow;

use glam::{DAffine2, DVec2, UVec2, Vec2, Vec3};
use serde_json::json;

use super::canvas::Canvas;
use super::content::{Content, Level, Object, Surface};
use super::shading::{Normals, Shading};
use crate::error::Result;
use crate::height::{Heights, TopView};
use crate::io::look::{Look, NORMAL_SLOT, Picture};
use crate::mesh::Mesh;
use crate::mesher::MeshedMap;

/// Along +u, with the bitangent towards the first row.
const TANGENT: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

/// `to_color_uv` takes the meshes' texture coordinates to those of the look's colour map, where they differ.
pub(super) fn content<'a>(
    view: &TopView<'_>,
    levels: &[&'a MeshedMap],
    look: Option<Look>,
    to_color_uv: Option<DAffine2>,
    shading: Shading,
) -> Result<Content<'a>> {
    view.check()?;
    let has_uvs: bool = levels.iter().all(|level| !level.mesh.uvs.is_empty());
    let is_textured: bool = has_uvs && shading.normals.is_some_and(|normals| normals != Normals::Triangles);
    let mut looks: Vec<Look> = look.into_iter().collect();
    let plain: Option<usize> = looks.first().map(|_| 0);
    let mut own_uvs: bool = false;
    if let Some(mut look) = looks.first().filter(|_| is_textured).cloned() {
        let grid_from_uv: DAffine2 = DAffine2::from_scale_angle_translation(
            view.last_sample().max(DVec2::ONE),
            0.0,
            DVec2::splat(view.overlap.into()),
        );
        let canvas: Canvas<'_> =
            Canvas::new(Heights::new(view.map, view.wrap), grid_from_uv, [DVec2::ZERO, DVec2::ONE]);
        let canvas: Canvas<'_> = canvas.sized(UVec2::ONE, shading.longest_side);
        let per_cell: DVec2 = DVec2::new(view.height_scale, -view.height_scale) / DVec2::from(view.cell_size);
        let is_tile: bool = levels.iter().any(|level| level.is_tile(view));
        let gradient = |uv: DVec2| if is_tile { canvas.gradient_of_tile(uv) } else { canvas.gradient(uv) };
        let picture: Picture = Picture::Pixels(canvas.paint(|_, uv| gradient(uv) * per_cell)?);
        // The caller may have remapped the coordinates, as for a colour map that excludes a border.
        let is_moved = |(position, uv)| !DVec2::abs_diff_eq(place(view, position), Vec2::from_array(uv).into(), 1e-6);
        own_uvs = to_color_uv.is_some()
            || levels.iter().any(|it| it.mesh.positions.iter().zip(it.mesh.uvs.iter().copied()).any(is_moved));
        look.set_texture(NORMAL_SLOT, json!({ "texCoord": u8::from(own_uvs) }), picture, canvas.wrap.into());
        looks[0].material["name"] = json!("base");
        looks.push(look);
    }
    let level = |meshed: &&'a MeshedMap| -> Result<Level<'a>> {
        meshed.mesh.check()?;
        let mut surfaces: Vec<Surface<'a>> = match is_textured {
            true => textured(view, meshed, own_uvs)?,
            false if has_uvs && meshed.mesh.normals.is_empty() => {
                vec![Surface::new(Cow::Owned(meshed.creased(view)), plain)?]
            }
            false => vec![Surface::new(Cow::Borrowed(&meshed.mesh), plain)?],
        };
        if let Some(to_color_uv) = to_color_uv {
            for uv in surfaces.iter_mut().flat_map(|surface| &mut surface.mesh.to_mut().uvs) {
                *uv = to_color_uv.transform_point2(Vec2::from_array(*uv).into()).as_vec2().to_array();
            }
        }
        Ok(Level { objects: vec![Object { step: meshed.layout.step, ..Object::new(surfaces) }], error: meshed.error })
    };
    Ok(Content { levels: levels.iter().map(level).collect::<Result<_>>()?, looks, warnings: Vec::new() })
}

/// The ground, with normals of +Y and look 1, and the base if there is one, with creased normals and look 0.
fn textured<'a>(view: &TopView<'_>, meshed: &MeshedMap, own_uvs: bool) -> Result<Vec<Surface<'a>>> {
    let mesh: &Mesh = &meshed.mesh;
    let (top, base) =
        mesh.triangles.split_at(if meshed.layout.has_skirt { mesh.triangles.len() } else { meshed.surface_end() });
    let mut ground: Mesh = mesh.with_normals(top, &vec![[Vec3::Y; 3]; top.len()]);
    ground.tangents = vec![TANGENT; ground.positions.len()];
    let own_uv = |position: &[f32; 3]| place(view, position).as_vec2().to_array();
    let more_uvs = own_uvs.then(|| ground.positions.iter().map(own_uv).collect()).into_iter().collect();
    Ok(vec![
        Surface { more_uvs, ..Surface::new(Cow::Owned(ground), Some(1))? },
        Surface::new(Cow::Owned(mesh.with_normals(base, &mesh.creased(base))), Some(0))?,
    ])
}

/// From (0, 0) at the first sample to (1, 1) at the last.
fn place(view: &TopView<'_>, &[x, _, z]: &[f32; 3]) -> DVec2 {
    DVec2::new(x.into(), z.into()) / (view.last_sample() * DVec2::from(view.cell_size))
}
