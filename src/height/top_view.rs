//! Pictures of a height map from above: its normals, its hillshade, and a mesh's edges over that.

use glam::{DVec2, DVec3, I64Vec2, Vec2};
use rayon::prelude::*;

use super::{ColorMap, HeightMap, Heights, Wrap};
use crate::error::{Error, Result};
use crate::limits;
use crate::mesh::Mesh;

/// Draws a height map as terrain seen from above, with the first row at the top. Holes are transparent.
///
/// ```
/// use basrelief::{HeightMap, TopView};
///
/// let ramp = HeightMap::from_fn(8, 8, |column, _| column as f32)?;
/// assert_eq!(TopView::new(&ramp).normal_map()?.pixels()[0], [37, 128, 218, 255]);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TopView<'a> {
    pub(crate) map: &'a HeightMap,
    pub(crate) height_scale: f64,
    pub(crate) cell_size: [f64; 2],
    sun: [f64; 2],
    pub(crate) wrap: [Wrap; 2],
    pub(crate) overlap: u32,
}

impl<'a> TopView<'a> {
    /// A view with height scale 1, the map's own cell size or else 1, and the sun 45° high in the north-west.
    pub fn new(map: &'a HeightMap) -> Self {
        Self {
            map,
            height_scale: 1.0,
            cell_size: map.cell_size().unwrap_or([1.0; 2]),
            sun: [315.0, 45.0],
            wrap: [Wrap::Clamp; 2],
            overlap: 0,
        }
    }

    /// World units for each unit of the map's values.
    pub fn height_scale(self, height_scale: f64) -> Self {
        Self { height_scale, ..self }
    }

    /// World units between columns and between rows.
    pub fn cell_size(self, size: impl Into<[f64; 2]>) -> Self {
        Self { cell_size: size.into(), ..self }
    }

    /// The wrap modes, which determine the slopes along the map's borders. The default is [`Wrap::Clamp`].
    pub fn wrap(self, across: Wrap, down: Wrap) -> Self {
        Self { wrap: [across, down], ..self }
    }

    /// Omits this many samples on every side. They belong to the neighbouring tiles and are used only for the slopes
    /// along the border. With an overlap of one or more, neighbouring tiles shade identically there. Mesh the map
    /// [without the overlap](HeightMap::without_overlap).
    pub fn overlap(self, samples: u32) -> Self {
        Self { overlap: samples, ..self }
    }

    /// Where the light comes from, in degrees: clockwise from the top of the map, and above the horizon.
    pub fn sun(self, azimuth: f64, altitude: f64) -> Self {
        Self { sun: [azimuth, altitude], ..self }
    }

    /// A pixel for each sample, as glTF and OpenGL store normals: red to the right, green to the top, blue upwards.
    ///
    /// # Errors
    /// A setting is not finite, the cell size is not positive, or the overlap leaves no cell.
    pub fn normal_map(&self) -> Result<ColorMap> {
        self.draw(self.map.size_within(self.overlap)?, |normal| (normal * 127.5 + 127.5).to_array())
    }

    /// A pixel for each sample, whose brightness is the sunlight on it.
    ///
    /// # Errors
    /// As for [`normal_map`](Self::normal_map).
    pub fn hillshade(&self) -> Result<ColorMap> {
        let sun: DVec3 = self.to_sun();
        self.draw(self.map.size_within(self.overlap)?, |normal| [normal.dot(sun) * 255.0; 3])
    }

    /// The edges of `mesh`, which was made from this map at this cell size, over a pale hillshade. The picture's
    /// longer side has `side` pixels.
    ///
    /// # Errors
    /// As for [`normal_map`](Self::normal_map), or `side` is below 2 or above [`limits::PICTURE_SIDE`].
    pub fn wireframe(&self, mesh: &Mesh, side: u32) -> Result<ColorMap> {
        if !(2..=limits::PICTURE_SIDE).contains(&side) {
            return Err(Error::setting("wireframe size", side, &format!("from 2 to {}", limits::PICTURE_SIDE)));
        }
        let extent: DVec2 = self.last_sample().max(DVec2::ONE) * DVec2::from(self.cell_size);
        let last: DVec2 = (extent / extent.max_element() * f64::from(side - 1)).round().max(DVec2::ONE);
        let [width, height] = (last + 1.0).as_uvec2().to_array();
        let sun: DVec3 = self.to_sun();
        let ground: ColorMap = self.draw([width, height], |normal| [135.0 + normal.dot(sun).max(0.0) * 120.0; 3])?;

        let mut ink: Vec<u8> = vec![0; ground.pixels().len()];
        let place = |index: u32| -> Option<Vec2> {
            let [x, _, z] = *mesh.positions.get(index as usize)?;
            Some((DVec2::new(x.into(), z.into()) / extent * last).max(DVec2::ZERO).min(last).as_vec2())
        };
        for &[a, b, c] in &mesh.triangles {
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter_map(|(from, to)| place(from).zip(place(to))) {
                draw_line(from, to, width as usize, &mut ink);
            }
        }
        const INK: [u32; 4] = [16, 42, 96, 255];
        let blend = |(pixel, &cover): (&[u8; 4], &u8)| -> [u8; 4] {
            let cover: u32 = cover.into();
            std::array::from_fn(|band| ((u32::from(pixel[band]) * (255 - cover) + INK[band] * cover) / 255) as u8)
        };
        ColorMap::from_rgba8(width, height, ground.pixels().iter().zip(&ink).flat_map(blend).collect::<Vec<u8>>())
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (name, value) in [("height scale", self.height_scale), ("sun", self.sun[0]), ("sun", self.sun[1])] {
            if !value.is_finite() {
                return Err(Error::setting(name, value, "a finite number"));
            }
        }
        self.map.size_within(self.overlap)?;
        match self.cell_size.into_iter().find(|size| !(*size > 0.0 && size.is_finite())) {
            Some(size) => Err(Error::setting("cell size", size, "a positive distance")),
            None => Ok(()),
        }
    }

    /// The last sample that is shown, relative to the first that is shown.
    pub(crate) fn last_sample(&self) -> DVec2 {
        DVec2::new(self.map.width().into(), self.map.height().into()) - (1.0 + 2.0 * f64::from(self.overlap))
    }

    /// The normal at a point, given in cells from the first sample that is shown. X is right, Y is the top of the map
    /// and Z is up.
    pub(crate) fn normal(&self, point: DVec2) -> DVec3 {
        let change: Vec2 = Heights::new(self.map, self.wrap).gradient(point + f64::from(self.overlap));
        let slope: DVec2 = change.as_dvec2() * self.height_scale / DVec2::from(self.cell_size);
        DVec3::new(-slope.x, slope.y, 1.0).normalize_or(DVec3::Z)
    }

    fn to_sun(&self) -> DVec3 {
        let [azimuth, altitude] = self.sun.map(f64::to_radians);
        DVec3::new(azimuth.sin() * altitude.cos(), azimuth.cos() * altitude.cos(), altitude.sin())
    }

    /// Calls `paint` for the colour of each [`normal`](Self::normal).
    fn draw(&self, [width, height]: [u32; 2], paint: impl Fn(DVec3) -> [f64; 3] + Sync) -> Result<ColorMap> {
        self.check()?;
        let ground: Heights = Heights::new(self.map, self.wrap);
        let step: DVec2 = self.last_sample() / DVec2::new((width - 1).max(1).into(), (height - 1).max(1).into());
        let mut pixels: Vec<[u8; 4]> = vec![[0; 4]; width as usize * height as usize];
        pixels.par_chunks_mut(width as usize).enumerate().for_each(|(row, line)| {
            for (column, pixel) in line.iter_mut().enumerate() {
                let point: DVec2 = (DVec2::new(column as f64, row as f64) * step).min(self.last_sample());
                let sample: I64Vec2 = point.round().as_i64vec2() + i64::from(self.overlap);
                let hole: bool = ground.at(sample.x, sample.y).is_nan();
                let normal: DVec3 = if hole { DVec3::Z } else { self.normal(point) };
                let [r, g, b] = paint(normal).map(|value| value.round() as u8);
                *pixel = [r, g, b, if hole { 0 } else { 255 }];
            }
        });
        ColorMap::from_rgba8(width, height, pixels.into_flattened())
    }
}

/// Wu's smooth line between two points inside the picture. Drawing an edge again does not darken it.
fn draw_line(from: Vec2, to: Vec2, width: usize, ink: &mut [u8]) {
    let along: usize = usize::from((to - from).y.abs() > (to - from).x.abs());
    let (across, strides): (usize, [usize; 2]) = (1 - along, [1, width]);
    let [first, last] = [from[along].min(to[along]), from[along].max(to[along])];
    for step in first.round() as usize..=last.round() as usize {
        let share: f32 = if last > first { (step as f32 - from[along]) / (to[along] - from[along]) } else { 0.0 };
        let place: f32 = from[across] + share.clamp(0.0, 1.0) * (to[across] - from[across]);
        for (line, cover) in [(place as usize, 1.0 - place.fract()), (place as usize + 1, place.fract())] {
            if let Some(pixel) = ink.get_mut(step * strides[along] + line * strides[across]) {
                *pixel = (*pixel).max((cover * 230.0) as u8);
            }
        }
    }
}
