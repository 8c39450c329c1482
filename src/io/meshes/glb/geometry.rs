//! A surface as a glTF primitive, in floats or quantised.

use std::io::Result;

use glam::{DVec3, Vec3, Vec4};
use serde_json::{Value, json};

use super::document::{Component, Document, QUANTIZATION};
use crate::io::look::MESHOPT;
use crate::io::meshes::content::{Object, Surface};

/// Compressed texture coordinates are multiples of 2 to this power: a quarter of a texel at 4096.
const UV_EXPONENT: i32 = -14;

/// How an object's positions are stored: as `(position − corner) / step`.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub corner: DVec3,
    pub step: DVec3,
    /// Positions are 16-bit integers, not floats.
    is_whole: bool,
    /// The other attributes may be quantised too.
    is_lossy: bool,
}

impl Grid {
    pub fn of(object: &Object<'_>) -> Self {
        let [low, high] = object.bounds();
        match object.step.filter(|&step| ((high - low) / step).max_element() < 65_535.0) {
            Some(step) => Self { corner: (low / step).round() * step, step, is_whole: true, is_lossy: true },
            None => Self { corner: DVec3::ZERO, step: DVec3::ONE, is_whole: false, is_lossy: object.step.is_some() },
        }
    }
}

impl Document {
    /// An accessor of the first `width` numbers of each item.
    fn attribute<T: Component, const N: usize>(
        &mut self,
        items: impl Iterator<Item = [T; N]>,
        width: usize,
    ) -> Result<usize>
    where
        [T; N]: bytemuck::Pod,
    {
        let items: Vec<[T; N]> = items.collect();
        let view: Value = self.vertex_view(&items)?;
        Ok(self.accessor::<T>(view, width, items.len()))
    }

    fn normalized(&mut self, accessor: usize) -> usize {
        self.root["accessors"][accessor]["normalized"] = json!(true);
        accessor
    }

    /// The primitive for a surface, without its material.
    pub(super) fn primitive(&mut self, surface: &Surface<'_>, grid: Grid) -> Result<Value> {
        let (mesh, mut attributes) = (&*surface.mesh, json!({ "POSITION": self.positions(surface, grid)? }));
        self.required.extend(grid.is_lossy.then_some(QUANTIZATION));
        for (set, uvs) in [&mesh.uvs].into_iter().chain(&surface.more_uvs).filter(|it| !it.is_empty()).enumerate() {
            attributes[format!("TEXCOORD_{set}")] = json!(self.uvs(surface.gather(uvs), grid)?);
        }
        for (set, colors) in surface.colors.iter().enumerate() {
            attributes[format!("COLOR_{set}")] = json!(self.shares(surface.gather(colors), grid.is_lossy)?);
        }
        // glTF requires unit length, and allows tangents only with normals. A reader transforms both by the node's
        // scale, which is the step.
        let stretch: Vec3 = (grid.step / grid.step.max_element()).as_vec3();
        if !mesh.normals.is_empty() {
            let unit = |normal: [f32; 3]| (Vec3::from(normal) * stretch).normalize_or(Vec3::Y).extend(0.0);
            attributes["NORMAL"] = json!(self.directions(surface.gather(&mesh.normals).map(unit), 3, grid)?);
            if !mesh.tangents.is_empty() {
                let unit =
                    |[x, y, z, w]: [f32; 4]| (Vec3::new(x, y, z) / stretch).normalize_or(Vec3::X).extend(w.signum());
                attributes["TANGENT"] = json!(self.directions(surface.gather(&mesh.tangents).map(unit), 4, grid)?);
            }
        }
        let indices: usize = self.indices(surface.triangles.as_flattened(), surface.vertices.len())?;
        Ok(json!({ "attributes": attributes, "indices": indices }))
    }

    fn positions(&mut self, surface: &Surface<'_>, grid: Grid) -> Result<usize> {
        let stored = surface.gather(&surface.mesh.positions).map(Vec3::from).map(|position| match grid.is_whole {
            true => ((position.as_dvec3() - grid.corner) / grid.step).round().as_vec3(),
            false => position,
        });
        let accessor: usize = match grid.is_whole {
            true => self.attribute(stored.clone().map(|it| it.extend(0.0).to_array().map(|steps| steps as u16)), 3)?,
            false => self.attribute(stored.clone().map(<[f32; 3]>::from), 3)?,
        };
        let ends =
            stored.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)]);
        for (key, end) in ["min", "max"].into_iter().zip(ends) {
            self.root["accessors"][accessor][key] =
                if grid.is_whole { json!(end.as_uvec3().to_array()) } else { json!(end.to_array()) };
        }
        Ok(accessor)
    }

    /// An accessor of numbers from 0 to 1.
    fn shares<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]>, is_lossy: bool) -> Result<usize>
    where
        [f32; N]: bytemuck::Pod,
        [u16; N]: bytemuck::Pod,
    {
        if !is_lossy {
            return self.attribute(items, N);
        }
        let accessor: usize =
            self.attribute(items.map(|item| item.map(|share| (share * 65_535.0).round() as u16)), N)?;
        Ok(self.normalized(accessor))
    }

    fn uvs(&mut self, uvs: impl Iterator<Item = [f32; 2]> + Clone, grid: Grid) -> Result<usize> {
        let within = |low: f32, high: f32| uvs.clone().flatten().all(|value| (low..=high).contains(&value));
        let (unit, most) = (2.0_f32.powi(UV_EXPONENT), 2.0_f32.powi(22 + UV_EXPONENT));
        if !(grid.is_lossy && self.compress && within(-most, most)) {
            return self.shares(uvs.clone(), grid.is_lossy && within(0.0, 1.0));
        }
        // The extension's exponential filter decodes an exponent in the top byte and an integer mantissa in the rest.
        let packed = |value: f32| (UV_EXPONENT << 24) | ((value / unit).round() as i32 & 0xff_ffff);
        let items: Vec<[i32; 2]> = uvs.map(|uv| uv.map(packed)).collect();
        let mut view: Value = self.vertex_view(&items)?;
        view["extensions"][MESHOPT]["filter"] = json!("EXPONENTIAL");
        Ok(self.accessor::<f32>(view, 2, items.len()))
    }

    fn directions(&mut self, items: impl Iterator<Item = Vec4>, width: usize, grid: Grid) -> Result<usize> {
        let scaled = |most: f32| move |item: Vec4| (item * most).round().to_array();
        let accessor: usize = match (grid.is_lossy, width) {
            (false, 3) => return self.attribute(items.map(|item| item.truncate().to_array()), 3),
            (false, _) => return self.attribute(items.map(<[f32; 4]>::from), 4),
            // A non-uniform step would magnify the rounding error of 8 bits.
            _ if grid.step != DVec3::splat(grid.step.x) => {
                self.attribute(items.map(scaled(32_767.0)).map(|item| item.map(|number| number as i16)), width)?
            }
            _ => self.attribute(items.map(scaled(127.0)).map(|item| item.map(|number| number as i8)), width)?,
        };
        Ok(self.normalized(accessor))
    }
}
