//! What one channel's camera can see: its volumes, its occluders, and what the engine says.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::scene::{FacetId, PolygonId, Revision, Scene};
use crate::tessellator::occluders::{Canvas, Occluders};
use crate::tessellator::view::{Camera, Depths, Sight, View};

/// One view of one scene.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub scene: &'a Scene,
    pub view: &'a View,
    pub camera: &'a Camera,
}

#[derive(Default)]
pub(super) struct Lookout {
    pub sight: Sight,
    /// The facets that the engine hides. It is another `Arc` only when they are others.
    pub concealed: Arc<FxHashSet<FacetId>>,
    /// What those were worked out from.
    listed: (Arc<[PolygonId]>, Revision),
    /// If hills hide anything, the most error in pixels for which they do.
    pub relies_on: Option<f64>,
    canvas: Canvas,
}

impl Lookout {
    /// For a frame with this tolerance, which is expected to reach `error`. Both are in pixels. With no error it has no
    /// relief.
    pub fn reset(
        &mut self,
        Request { scene, view, camera }: Request<'_>,
        tolerance: f64,
        error: Option<f64>,
    ) -> Result<()> {
        if self.listed.0 != view.concealed || self.listed.1 != scene.revision() {
            self.listed = (Arc::clone(&view.concealed), scene.revision());
            let facets: FxHashSet<FacetId> = scene.facets_within(&view.concealed);
            if facets != *self.concealed {
                self.concealed = Arc::new(facets);
            }
        }
        // The strip beside a culled patch goes with it, and lies within the tolerance of it.
        let tolerance: f64 = tolerance.min(1024.0);
        self.sight.reset(view, camera, tolerance + 1.0, scene.rough_bounds())?;
        self.sight.obstacles.open(view, camera, tolerance + 1.0);
        self.relies_on = None;
        let depths: &mut Depths = &mut self.sight.obstacles.depths;
        if !(view.culling && (view.occlusion || view.depth_grid.is_some())) {
            depths.stop();
            return Ok(());
        }
        depths.start(camera, tolerance);
        view.depth_grid.iter().for_each(|grid| depths.add_grid(grid));
        if view.occlusion {
            let has_hills: bool =
                Occluders { scene, camera, concealed: &self.concealed, error }.draw(&mut self.canvas, depths)?;
            self.relies_on = error.filter(|_| has_hills);
        }
        depths.finish();
        Ok(())
    }
}
