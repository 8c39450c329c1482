//! What one channel's camera can see: its volumes, its occluders, and the engine's visibility hints.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::vantage::Vantage;
use crate::error::Result;
use crate::geometry::{ConvexVolume, Plane};
use crate::limits;
use crate::scene::{FacetId, InstanceId, PolygonId, Revision, Scene};
use crate::tessellator::occluders::{Canvas, Cast, Stage};
use crate::tessellator::view::{Camera, Depths, Light, Obstacles, Sight, View};

/// A stream's hills are drawn to be valid up to this many times the error of its last frame.
pub(super) const ERROR_ROOM: f64 = 1.5;

/// One view of one scene.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub scene: &'a Scene,
    pub view: &'a View,
    pub camera: &'a Camera,
}

impl Request<'_> {
    /// A box around all shadow receivers. `None` for an empty scene.
    fn shaded_bounds(self) -> Option<[DVec3; 2]> {
        let ([low, high], own) = (self.scene.rough_bounds()?, self.view.shadow_receivers);
        let limit: DVec3 = DVec3::splat(limits::COORDINATE);
        Some([low.min(own.min().max(-limit)), high.max(own.max().min(limit))])
    }
}

/// The assumptions about the frames that a drawing of the occluders must be valid for.
#[derive(Clone, Copy)]
pub(super) struct Forecast {
    /// In pixels.
    pub tolerance: f64,
    /// The frames' largest error. `None` if they have no relief.
    pub error: Option<f64>,
    /// How far the eye will move and the camera turn.
    pub motion: (DVec3, f64),
    /// Reuse the last drawing if it is still valid, even if a new one might hide more.
    pub is_hurried: bool,
    /// If so, moving instances are not drawn as occluders, so that their moves do not invalidate the drawing.
    pub is_streamed: bool,
}

impl Forecast {
    /// How far in pixels a surface may be drawn from its place. The limit keeps volumes finite.
    fn stray(self) -> f64 {
        self.tolerance.min(1024.0)
    }
}

/// The inputs of the last drawing of the occluders.
struct Drawing {
    view: View,
    revision: Revision,
    vantage: Vantage,
    forecast: Forecast,
    has_hills: bool,
    cast: Cast,
    /// The box around the shadow receivers at that time.
    bounds: Option<[DVec3; 2]>,
}

impl Drawing {
    /// Whether the drawing can be reused. `vantage` is the one that a new drawing would have.
    fn serves(&self, request @ Request { view, camera, .. }: Request<'_>, now: Forecast, vantage: &Vantage) -> bool {
        let then: Forecast = self.forecast;
        let holds: bool = match now.is_hurried {
            true => self.vantage.holds(camera) && (!self.has_hills || then.error > now.error.map(|it| it / ERROR_ROOM)),
            false => self.vantage == *vantage && (!self.has_hills || then.error == now.error),
        };
        holds
            && (then.tolerance, then.error.is_some()) == (now.tolerance, now.error.is_some())
            && view.is_moved_from(&self.view)
            && self.has_scene(request, now.is_streamed)
    }

    /// Whether everything in the scene that the drawing depends on is unchanged. A waiting frame needs exactly the
    /// drawing that a new tessellator would make.
    fn has_scene(&self, request @ Request { scene, view, .. }: Request<'_>, is_streamed: bool) -> bool {
        if !is_streamed {
            return self.revision == scene.revision() && self.cast.still_since.is_none();
        }
        let is_still = |&id: &InstanceId| scene.shown_instance(id).is_some_and(|it| !it.has_moved_since(self.revision));
        let holds = |(then, now): ([DVec3; 2], [DVec3; 2])| then[0].cmple(now[0]).all() && now[1].cmple(then[1]).all();
        scene.revision().is_moved_from(self.revision)
            && self.cast.drawn.iter().all(is_still)
            && (view.shadows.is_empty() || self.bounds.zip(request.shaded_bounds()).is_none_or(holds))
    }
}

/// Builds a channel's [`Sight`] for each update, and redraws its occluders when necessary.
#[derive(Default)]
pub(super) struct Lookout {
    pub sight: Sight,
    /// The facets that the engine hides. The `Arc` is replaced only when the set changes.
    pub concealed: Arc<FxHashSet<FacetId>>,
    /// The polygons and the scene revision that `concealed` was computed from.
    listed: (Arc<[PolygonId]>, Revision),
    drawing: Option<Drawing>,
    /// Planes around all visible shadow receivers, valid for as long as the obstacles are.
    receivers: Vec<Plane>,
    canvas: Canvas,
}

impl Lookout {
    pub fn reset(&mut self, request: Request<'_>, forecast: Forecast) -> Result<()> {
        let Request { scene, view, camera } = request;
        if self.listed.0 != view.concealed || self.listed.1 != scene.revision() {
            self.listed = (Arc::clone(&view.concealed), scene.revision());
            let facets: FxHashSet<FacetId> = scene.facets_within(&view.concealed);
            if facets != *self.concealed {
                self.concealed = Arc::new(facets);
            }
        }
        // The strip beside a culled patch is dropped with it, and lies within the tolerance of it.
        let (margin, bounds) = (forecast.stray() + 1.0, request.shaded_bounds());
        self.sight.reset(view, camera, margin, bounds)?;

        // An engine's hints are valid for one camera pose only.
        let is_told: bool = view.has_depth_grid() || view.openings.is_some();
        let (shift, angle) = if view.occlusion && !is_told { forecast.motion } else { (DVec3::ZERO, 0.0) };
        let vantage: Vantage = Vantage::new(camera, shift, angle);
        self.sight.obstacles.is_new = !self.drawing.as_ref().is_some_and(|it| it.serves(request, forecast, &vantage));
        if self.sight.obstacles.is_new {
            let (last, revision) = (self.drawing.take().map(|it| it.revision), scene.revision());
            let still_since: Option<Revision> = last.filter(|&last| forecast.is_streamed && last != revision);
            let mut cast: Cast = Cast { still_since, drawn: Vec::new() };
            let has_hills: bool = self.draw(request, forecast, &vantage, &mut cast)?;
            self.draw_shades(request, margin, &vantage, &mut cast)?;
            let drawing = || Drawing { view: view.clone(), revision, vantage, forecast, has_hills, cast, bounds };
            self.drawing = (!self.sight.obstacles.depths.is_empty()).then(drawing);
        }
        self.sight.obstacles.open(view, camera, margin, &self.receivers);
        Ok(())
    }

    /// Draws each eye's depth buffer. Returns whether any hills were drawn.
    fn draw(
        &mut self,
        Request { scene, view, .. }: Request<'_>,
        forecast: Forecast,
        vantage: &Vantage,
        cast: &mut Cast,
    ) -> Result<bool> {
        let (all, leeway): (&mut Vec<Depths>, f64) = (&mut self.sight.obstacles.depths, vantage.leeway);
        if !(view.culling && (view.occlusion || view.has_depth_grid())) {
            (*all, self.canvas) = Default::default();
            return Ok(false);
        }
        all.resize_with(view.viewpoints.len(), Depths::default);
        let mut has_hills: bool = false;
        for ((depths, viewpoint), camera) in all.iter_mut().zip(&view.viewpoints).zip(vantage.camera.eyes()) {
            depths.start(&camera, forecast.stray());
            viewpoint.depth_grid.iter().for_each(|grid| depths.add_grid(grid));
            let stage: Stage<'_> =
                Stage { scene, camera: &camera, leeway, concealed: &self.concealed, is_two_sided: false };
            has_hills |= view.occlusion && stage.draw(&mut self.canvas, depths, forecast.error, cast)?;
            if leeway > 0.0 {
                depths.open_sides(vantage.blind_depth());
            }
            depths.finish();
        }
        Ok(has_hills)
    }

    /// Finds where shadows can be seen, and draws the depths of each sun whose view is fitted to the camera's.
    fn draw_shades(&mut self, request: Request<'_>, margin: f64, vantage: &Vantage, cast: &mut Cast) -> Result<()> {
        let Request { scene, view, .. } = request;
        let (Sight { lighting, obstacles, .. }, mut count) = (&mut self.sight, 0);
        self.receivers.clear();
        if let Some(bounds) = scene.rough_bounds().filter(|_| !lighting.lights.is_empty()) {
            let receivers: ConvexVolume = vantage.camera.receivers(margin, request.shaded_bounds())?;
            self.receivers.extend(receivers.planes().iter().filter_map(|plane| vantage.widened(plane)));
            for &(bit, light) in lighting.lights.iter().filter(|_| view.culling && view.occlusion) {
                let Light::Sun { towards, is_fitted: true } = light else { continue };
                let Some(camera) = &vantage.camera.at_sun(towards, margin, vantage.leeway, bounds) else { continue };
                obstacles.shades.resize_with(obstacles.shades.len().max(count + 1), Default::default);
                let ((own, depths), is_two_sided) = (&mut obstacles.shades[count], view.two_sided_shadows);
                depths.start(camera, 1.0);
                let stage: Stage<'_> =
                    Stage { scene, camera, leeway: 0.0, concealed: &FxHashSet::default(), is_two_sided };
                stage.draw(&mut self.canvas, depths, None, cast)?;
                depths.finish();
                (*own, count) = (bit, count + 1);
            }
        }
        obstacles.shades.truncate(count);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let Obstacles { depths, shades, .. } = &self.sight.obstacles;
        self.canvas.bytes() + depths.iter().chain(shades.iter().map(|shade| &shade.1)).map(Depths::bytes).sum::<usize>()
    }

    /// Whether a frame with this error may show its hills lower than they were drawn, which invalidates the drawing.
    pub fn is_misled_by(&self, error: f64) -> bool {
        self.drawing.as_ref().is_some_and(|it| it.has_hills && it.forecast.error.is_some_and(|drawn| error > drawn))
    }
}
