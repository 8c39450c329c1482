//! A coarse polygon, as the game gives it.

use std::fmt::Display;

use glam::{DAffine3, DVec2, DVec3};

use super::Material;
use super::weld::Weld;
use crate::error::{Error, ErrorKind, Result};
use crate::height::HeightMap;
use crate::limits;

/// A triangle, quad or n-gon with texture coordinates. Seen from the front, its corners run counter-clockwise.
///
/// It may be concave or twisted. Polygons are joined by a seam wherever their edges run together: between corners that
/// they share, or that lie on the other's edge.
///
/// ```
/// let wall = basrelief::Polygon::new([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 2.0, 0.0], [0.0, 2.0, 0.0]])
///     .uvs([[0.0, 1.0], [2.0, 1.0], [2.0, 0.0], [0.0, 0.0]])
///     .translate([10.0, 0.0, 0.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Polygon {
    pub(super) positions: Box<[DVec3]>,
    pub(super) uvs: Box<[DVec2]>,
    pub(super) normals: Box<[DVec3]>,
    /// This and `transform` are boxed: polygons are most of a dense model's memory, and they seldom have either.
    extras: Option<Box<Extras>>,
    transform: Option<Box<DAffine3>>,
    pub(super) tolerant: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Extras {
    pub lightmap_uvs: Vec<DVec2>,
    pub height_uvs: Vec<DVec2>,
    pub mask: Vec<f64>,
    /// Extra attributes from a model file, which only a bake outputs. Each corner has the same number of values.
    pub carried: Vec<f64>,
}

static NO_EXTRAS: Extras =
    Extras { lightmap_uvs: Vec::new(), height_uvs: Vec::new(), mask: Vec::new(), carried: Vec::new() };

fn collect<T, List: FromIterator<T>>(values: impl IntoIterator<Item = impl Into<T>>) -> List {
    // One more than the limit is enough for `check` to refuse the polygon.
    values.into_iter().take(limits::POLYGON_CORNERS + 1).map(Into::into).collect()
}

impl Polygon {
    /// A polygon with these corners. It needs [`uvs`](Self::uvs) to take relief.
    pub fn new(positions: impl IntoIterator<Item = impl Into<DVec3>>) -> Self {
        let (uvs, normals) = Default::default();
        Self { positions: collect::<DVec3, _>(positions), uvs, normals, extras: None, transform: None, tolerant: false }
    }

    /// A parallelogram from its bottom left `corner`, with the texture upright on it, `repeats` times along each side.
    pub fn quad(
        corner: impl Into<DVec3>,
        right: impl Into<DVec3>,
        up: impl Into<DVec3>,
        repeats: impl Into<DVec2>,
    ) -> Self {
        let (corner, right, up, repeats): (DVec3, DVec3, DVec3, DVec2) =
            (corner.into(), right.into(), up.into(), repeats.into());
        let unit: [DVec2; 4] = [DVec2::Y, DVec2::ONE, DVec2::X, DVec2::ZERO];
        Self::new([corner, corner + right, corner + right + up, corner + up])
            .uvs(unit.map(|uv| uv * repeats))
            .lightmap_uvs(unit)
    }

    /// The ground for a [`Material::terrain`](super::Material::terrain): sample (column, row) is at
    /// `x = column × cell_size[0]`, `z = row × cell_size[1]`.
    pub fn terrain(map: &HeightMap, cell_size: impl Into<DVec2>) -> Self {
        Self::ground(DVec2::new((map.width() - 1).into(), (map.height() - 1).into()) * cell_size.into())
    }

    /// Like [`terrain`](Self::terrain), for ground of this `size` along x and z. Use it for a
    /// [tiled terrain](super::Material::tiled_terrain).
    pub fn ground(size: impl Into<DVec2>) -> Self {
        let size: DVec2 = size.into();
        Self::quad(DVec3::Z * size.y, DVec3::X * size.x, DVec3::NEG_Z * size.y, DVec2::ONE)
    }

    /// Texture coordinates for each corner, with the origin at the top left.
    #[must_use]
    pub fn uvs(mut self, uvs: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.uvs = collect::<DVec2, _>(uvs);
        self
    }

    /// A normal for each corner, for a curved surface. Without them the relief is perpendicular to the polygon.
    #[must_use]
    pub fn normals(mut self, normals: impl IntoIterator<Item = impl Into<DVec3>>) -> Self {
        self.normals = collect::<DVec3, _>(normals);
        self
    }

    /// Lightmap coordinates for each corner. Without them the texture coordinates are used, untransformed.
    #[must_use]
    pub fn lightmap_uvs(self, uvs: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.with_extras(|extras| extras.lightmap_uvs = collect::<DVec2, _>(uvs))
    }

    /// Texture coordinates for the height map alone, for when the colour comes from a palette or an atlas. Without them
    /// the height map uses the [`uvs`](Self::uvs).
    #[must_use]
    pub fn height_uvs(self, uvs: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        self.with_extras(|extras| extras.height_uvs = collect::<DVec2, _>(uvs))
    }

    /// Scales the relief at each corner, from 0 for none to 1 for all of it. The scale is interpolated linearly between
    /// corners.
    #[must_use]
    pub fn mask(self, shares: impl IntoIterator<Item = f64>) -> Self {
        self.with_extras(|extras| extras.mask = collect::<f64, _>(shares))
    }

    #[cfg(feature = "io")]
    pub(crate) fn carrying(self, numbers: Vec<f64>) -> Self {
        self.with_extras(|extras| extras.carried = numbers)
    }

    fn with_extras(self, change: impl FnOnce(&mut Extras)) -> Self {
        let mut extras: Extras = self.extras.map(|it| *it).unwrap_or_default();
        change(&mut extras);
        Self { extras: (extras != NO_EXTRAS).then(|| Box::new(extras)), ..self }
    }

    pub(super) fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(&NO_EXTRAS)
    }

    /// Sets the transform to world space: three axes and a translation, as [`DAffine3::to_cols_array_2d`] gives them.
    ///
    /// A mirroring transform keeps the front outside. No transform scales the relief's height.
    #[must_use]
    pub fn transform(self, columns: [[f64; 3]; 4]) -> Self {
        self.with_transform(DAffine3::from_cols_array_2d(&columns))
    }

    /// Applies another transform after the polygon's own.
    pub(crate) fn moved(self, after: &DAffine3) -> Self {
        let transform: DAffine3 = *after * *self.to_world();
        self.with_transform(transform)
    }

    /// Moves the polygon in world space.
    #[must_use]
    pub fn translate(self, by: impl Into<DVec3>) -> Self {
        let DAffine3 { matrix3, translation } = *self.to_world();
        self.with_transform(DAffine3 { matrix3, translation: translation + by.into() })
    }

    fn with_transform(self, transform: DAffine3) -> Self {
        Self { transform: (transform != DAffine3::IDENTITY).then(|| Box::new(transform)), ..self }
    }

    pub(super) fn to_world(&self) -> &DAffine3 {
        self.transform.as_deref().unwrap_or(&DAffine3::IDENTITY)
    }

    /// If the polygon or its texture coordinates have no area, keeps it as a plain face instead of refusing it.
    /// Real models need such faces to stay closed.
    #[must_use]
    pub fn tolerant(mut self) -> Self {
        self.tolerant = true;
        self
    }

    /// The corners in world space.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = DVec3> + '_ {
        self.positions.iter().map(|&position| self.to_world().transform_point3(position))
    }

    /// The corners as they were given, before the transform.
    pub fn positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// The [texture coordinates](Self::uvs). Like the other lists, it is empty if none were given.
    pub fn get_uvs(&self) -> &[DVec2] {
        &self.uvs
    }

    /// The [normals](Self::normals) as they were given, before the transform.
    pub fn get_normals(&self) -> &[DVec3] {
        &self.normals
    }

    /// The [lightmap coordinates](Self::lightmap_uvs).
    pub fn get_lightmap_uvs(&self) -> &[DVec2] {
        &self.extras().lightmap_uvs
    }

    /// The [height map's own coordinates](Self::height_uvs).
    pub fn get_height_uvs(&self) -> &[DVec2] {
        &self.extras().height_uvs
    }

    /// The [mask](Self::mask).
    pub fn get_mask(&self) -> &[f64] {
        &self.extras().mask
    }

    /// The [transform](Self::transform), with any [translation](Self::translate).
    pub fn get_transform(&self) -> [[f64; 3]; 4] {
        self.to_world().to_cols_array_2d()
    }

    /// Whether it is [tolerant](Self::tolerant).
    pub fn is_tolerant(&self) -> bool {
        self.tolerant
    }

    /// Refuses a polygon that is invalid with any material. The error's subject is `name`.
    pub(crate) fn check(&self, name: impl Display) -> Result<()> {
        let refuse = |kind: ErrorKind, cause: String, remedy: &str| Err(Error::new(kind, &name, cause, remedy));
        let (count, Extras { lightmap_uvs, height_uvs, mask, .. }) = (self.positions.len(), self.extras());
        if count > limits::POLYGON_CORNERS {
            let cause: String = format!("it has more than {} corners", limits::POLYGON_CORNERS);
            return refuse(ErrorKind::LimitExceeded, cause, "split it");
        }
        let lists: [(&str, usize); 5] = [
            ("texture coordinates", self.uvs.len()),
            ("normals", self.normals.len()),
            ("lightmap coordinates", lightmap_uvs.len()),
            ("height coordinates", height_uvs.len()),
            ("mask values", mask.len()),
        ];
        if let Some((list, given)) = lists.into_iter().find(|&(_, given)| given != 0 && given != count) {
            let cause: String = format!("it has {count} corners but {given} {list}");
            return refuse(ErrorKind::InvalidPolygon, cause, "give one for each corner");
        }
        for (index, position) in self.corners().enumerate() {
            let uvs: [DVec2; 3] =
                [&*self.uvs, lightmap_uvs, height_uvs].map(|list| list.get(index).copied().unwrap_or_default());
            let normal: DVec3 = self.normals.get(index).copied().unwrap_or_default();
            if !(position.is_finite() && normal.is_finite() && uvs.iter().all(|uv| uv.is_finite())) {
                let remedy: &str = "remove NaN and infinity from it and its transform";
                return refuse(ErrorKind::InvalidPolygon, format!("corner {index} is not finite"), remedy);
            }
            if position.abs().max_element() > limits::COORDINATE {
                let cause: String = format!("corner {index} is more than {:e} from the origin", limits::COORDINATE);
                return refuse(ErrorKind::LimitExceeded, cause, "move it nearer or use larger units");
            }
            if uvs.iter().any(|uv| uv.abs().max_element() > limits::TEXTURE_COORDINATE) {
                let cause: String =
                    format!("corner {index} has texture coordinates past {:e}", limits::TEXTURE_COORDINATE);
                return refuse(ErrorKind::LimitExceeded, cause, "give smaller ones");
            }
            if let Some(share) = mask.get(index).filter(|share| !(0.0..=1.0).contains(*share)) {
                let cause: String = format!("corner {index} has a mask value of {share}");
                return refuse(ErrorKind::InvalidPolygon, cause, "give one from 0 to 1");
            }
        }
        Ok(())
    }

    /// Whether both polygons have the same texture coordinates and extra attributes, whatever their positions.
    #[cfg(feature = "io")]
    pub(crate) fn is_mapped_as(&self, other: &Self) -> bool {
        (self.positions.len(), &self.uvs, self.extras()) == (other.positions.len(), &other.uvs, other.extras())
    }

    /// The texture coordinates of the colour map and of the height map, before the material's transforms.
    pub(super) fn coordinates(&self) -> [&[DVec2]; 2] {
        [&self.uvs, if self.extras().height_uvs.is_empty() { &self.uvs } else { &self.extras().height_uvs }]
    }

    /// Refuses texture coordinates that are incompatible with this material.
    pub(crate) fn check_with(&self, material: &Material, name: impl Display) -> Result<()> {
        if !self.extras().height_uvs.is_empty() {
            material.check_apart().map_err(|error| error.within(&name))?;
        }
        let at = |index: usize| self.coordinates().map(|list| list.get(index).copied().unwrap_or_default());
        (0..self.positions.len()).try_for_each(|index| material.check_uvs(at(index), &name))
    }

    /// The carried attributes, interpolated at a point of the polygon's plane.
    pub(super) fn carried_at(&self, point: DVec3) -> Vec<f64> {
        let corners: Vec<DVec3> = self.corners().collect();
        let (count, width) = (corners.len(), self.extras().carried.len() / corners.len().max(1));
        let weights = |last: usize| -> ([usize; 3], DVec3) {
            let [a, b, c] = [0, last - 1, last].map(|corner| corners[corner] - point);
            let areas: [DVec3; 3] = [b.cross(c), c.cross(a), a.cross(b)];
            let whole: DVec3 = areas.iter().sum();
            ([0, last - 1, last], DVec3::from(areas.map(|area| area.dot(whole))) / whole.length_squared())
        };
        let nearest = (0..count).min_by(|&a, &b| corners[a].distance(point).total_cmp(&corners[b].distance(point)));
        let nearest: usize = nearest.unwrap_or(0);
        let is_corner: bool = corners.get(nearest).is_none_or(|corner| Weld::new(*corner) == Weld::new(point));
        let triangles = (2..count).map(weights).filter(|(_, weights)| !is_corner && weights.is_finite());
        let (ends, weights) = (triangles.max_by(|a, b| a.1.min_element().total_cmp(&b.1.min_element())))
            .unwrap_or(([nearest; 3], DVec3::X));
        (0..width).map(|place| weights.dot(ends.map(|end| self.extras().carried[end * width + place]).into())).collect()
    }
}
