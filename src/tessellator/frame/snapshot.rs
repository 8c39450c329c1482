//! A frame that owns what it shows.

use std::sync::Arc;

use super::contents::Report;
use super::pieces::Frame;
use crate::scene::Materials;
use crate::tessellator::part::{Copied, Part, Shelf};
use crate::tessellator::view::Camera;

/// A [`Frame`] and its deltas, for another thread to draw while the scene is edited and the next frame is made.
///
/// It shares its pieces, patches and maps with the tessellator and the scene, which copy on write. Its cost is
/// therefore the data that changes during its lifetime. Its patches count as in use until it is dropped.
///
/// ```
/// # use basrelief::*;
/// # let (mut scene, mut tessellator) = (Scene::new(), Tessellator::new());
/// # let plain = scene.add_material(Material::plain())?;
/// # let wall = scene.add_polygon(Polygon::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0]), plain)?;
/// let snapshot = tessellator.frame(&scene, &View::look_at([0.0, 0.0, 3.0], [0.0; 3], [64, 64]))?.snapshot();
/// let render_thread = std::thread::spawn(move || snapshot.frame().appeared().count());
/// scene.remove_polygon(wall)?;
/// assert_eq!(render_thread.join().expect("the thread ends"), 1);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    materials: Arc<Materials>,
    camera: Camera,
    layers: Vec<Shelf<Part>>,
    copies: Shelf<Copied>,
    moved: Vec<u32>,
    report: Report,
}

impl Frame<'_> {
    /// A copy that borrows neither the tessellator nor the scene.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            materials: Arc::clone(self.materials),
            camera: self.camera.clone(),
            layers: self.layers().cloned().collect(),
            copies: self.copies.clone(),
            moved: self.moved.to_vec(),
            report: self.report.clone(),
        }
    }
}

impl Snapshot {
    /// The frame as it was, to expand or to draw.
    pub fn frame(&self) -> Frame<'_> {
        let Self { materials, camera, layers, copies, moved, report } = self;
        Frame { materials, camera: camera.clone(), layers, copies, moved, report }
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Snapshot").field(&self.frame()).finish()
    }
}
