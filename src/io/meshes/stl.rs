//! Binary STL.

use std::io::Write;

use glam::{DVec3, Vec3};

use super::content::{Surface, write_floats};

pub(super) fn write(surfaces: &[Surface<'_>], out: &mut dyn Write) -> std::io::Result<()> {
    let count: usize = surfaces.iter().map(|surface| surface.triangles.len()).sum();
    // A header that began with "solid" would be mistaken for the text format.
    write!(out, "{:80}", "basrelief")?;
    out.write_all(&u32::try_from(count).map_err(std::io::Error::other)?.to_le_bytes())?;
    for surface in surfaces {
        for triangle in &surface.triangles {
            let corners = triangle.map(|index| surface.mesh.positions[surface.vertices[index as usize] as usize]);
            let [a, b, c]: [DVec3; 3] = corners.map(|corner| Vec3::from(corner).as_dvec3());
            write_floats(out, &(b - a).cross(c - a).normalize_or_zero().as_vec3().to_array())?;
            write_floats(out, corners.as_flattened())?;
            out.write_all(&[0, 0])?;
        }
    }
    Ok(())
}
