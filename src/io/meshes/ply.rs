//! Binary PLY.

use std::io::Write;

use glam::{DVec3, Vec3};

use super::content::{Content, Surface, comment_lines, write_floats};

pub(super) fn write(content: &Content<'_>, copyright: Option<&str>, out: &mut dyn Write) -> std::io::Result<()> {
    let (surfaces, origin) = content.finest();
    let normals: bool = surfaces.iter().all(|surface| !surface.mesh.normals.is_empty());
    let uvs: bool = surfaces.iter().all(|surface| !surface.mesh.uvs.is_empty());
    let (colors, is_far) = (surfaces.iter().any(|surface| !surface.colors.is_empty()), origin != DVec3::ZERO);
    let total = |count: fn(&Surface<'_>) -> usize| surfaces.iter().map(count).sum::<usize>();

    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment basrelief")?;
    comment_lines(copyright).try_for_each(|line| writeln!(out, "comment Copyright: {line}"))?;
    writeln!(out, "element vertex {}", total(|surface| surface.vertices.len()))?;
    let properties: [(bool, &str, &[&str]); 4] = [
        (true, if is_far { "double" } else { "float" }, &["x", "y", "z"]),
        (normals, "float", &["nx", "ny", "nz"]),
        (uvs, "float", &["s", "t"]),
        (colors, "uchar", &["red", "green", "blue", "alpha"]),
    ];
    for (_, kind, names) in properties.into_iter().filter(|(present, ..)| *present) {
        names.iter().try_for_each(|name| writeln!(out, "property {kind} {name}"))?;
    }
    writeln!(out, "element face {}", total(|surface| surface.triangles.len()))?;
    writeln!(out, "property list uchar int vertex_indices\nend_header")?;

    for surface @ Surface { mesh, vertices, .. } in surfaces {
        for index in vertices.iter().map(|&index| index as usize) {
            let placed = || (origin + Vec3::from(mesh.positions[index]).as_dvec3()).to_array().map(f64::to_le_bytes);
            if is_far { out.write_all(placed().as_flattened()) } else { write_floats(out, &mesh.positions[index]) }?;
            if normals {
                write_floats(out, &mesh.normals[index])?;
            }
            if uvs {
                // Readers of PLY put the texture's origin at the bottom left.
                write_floats(out, &[mesh.uvs[index][0], 1.0 - mesh.uvs[index][1]])?;
            }
            if colors {
                out.write_all(&surface.srgb(index as u32).map(|band| (band * 255.0).round() as u8))?;
            }
        }
    }
    let mut first: u32 = 0;
    for surface in surfaces {
        for triangle in &surface.triangles {
            out.write_all(&[3])?;
            out.write_all(triangle.map(|index| (first + index).to_le_bytes()).as_flattened())?;
        }
        first += surface.vertices.len() as u32;
    }
    Ok(())
}
