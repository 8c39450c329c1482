//! Orders a scene's polygons by depth, from any eye position.

use super::faces::Shape;
use super::{PolygonId, Scene};
use crate::error::Result;
use crate::geometry::{BspTree, Plane};

/// The thickness of the tree's planes, as a share of the largest coordinate. It is well above the rounding of `f32`
/// models.
const THICKNESS: f64 = 1e-6;

impl Scene {
    /// A BSP tree of the coarse polygons, as they are now, to order them for blending, sound or portals.
    /// Instances and polygons without area are left out, and relief is not considered.
    ///
    /// ```
    /// use basrelief::{Material, Polygon, Scene};
    ///
    /// let mut scene = Scene::new();
    /// let glass = scene.add_material(Material::plain())?;
    /// let pane = |z: f64| Polygon::quad([0.0, 0.0, z], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0]);
    /// let (near, far) = (scene.add_polygon(pane(2.0), glass)?, scene.add_polygon(pane(1.0), glass)?);
    ///
    /// let tree = scene.bsp_tree()?;
    /// assert!(tree.back_to_front([0.5, 0.5, 9.0]).map(|(_corners, polygon)| *polygon).eq([far, near]));
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    ///
    /// # Errors
    /// Cutting the polygons that cross would pass [`limits::POLYGONS`](crate::limits::POLYGONS).
    pub fn bsp_tree(&self) -> Result<BspTree<PolygonId>> {
        let size: f64 = self.bounds().map_or(0.0, |[low, high]| low.abs().max(high.abs()).max_element());
        let shapes = self.polygons().map(|(id, polygon, _)| (id, Shape::new(polygon)));
        // Each polygon's own faces, which are flat even if it is twisted.
        let faces = shapes.flat_map(|(id, shape)| shape.faces().into_iter().map(move |face| (face, id)));
        let corners = faces.map(|(face, id)| (face.corners.into_vec().into_iter().map(|corner| corner.position), id));
        BspTree::new(corners.filter(|(corners, _)| Plane::from_polygon(corners.clone()).is_ok()), size * THICKNESS)
    }
}
