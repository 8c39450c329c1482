//! Culling and level choice: which facets a view needs, and which patches of each.

mod descend;
mod facing;
mod window;

use std::ops::Range;

use glam::{DVec2, DVec3};

use self::descend::Descent;
use self::facing::sees_back_of_plane;
pub(super) use self::facing::{Slab, Viewpoint};
use super::Camera;
use super::camera::Magnification;
use super::part::CAMERA;
use super::supply::{Supplied, Supply};
use crate::error::Result;
use crate::geometry::{Aabb, ConvexVolume, Plane};
use crate::height::{CellRect, Summary};
use crate::mesher::Effort;
use crate::scene::{Facet, FacetId, Overlap, Scene};

/// What is asked for.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    /// `None` for a bake.
    pub camera: Option<&'a Camera>,
    /// The camera's volume and then the shadow views'.
    pub volumes: &'a [ConvexVolume],
    /// In pixels; in world units for a bake.
    pub tolerance: f64,
    pub detail: bool,
    pub culling: bool,
    pub effort: Effort,
}

/// A facet that may have something in view.
pub(super) struct Chosen {
    pub id: FacetId,
    pub turned_away: bool,
    /// Its leaves cover all of it: none was culled and it has no hole.
    pub complete: bool,
    pub leaves: Range<u32>,
}

/// A plain facet, or one window of a facet.
pub(super) struct Leaf {
    /// Its facet's place in [`Selection::facets`].
    pub chosen: u32,
    pub sight: Sight,
    pub magnification: Magnification,
    /// On a plain facet, the relief that is left out, in world units.
    pub omitted: f64,
    pub patch: Option<LeafPatch>,
}

pub(super) struct LeafPatch {
    pub window: CellRect,
    /// Names this window of this facet from frame to frame.
    pub place: u64,
    /// The dividing line that each side lies on. The windows on a line are joined by a seam.
    pub lines: [u32; 4],
    pub level: u8,
    pub supplied: Supplied,
}

/// Who sees a piece of shell.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub bounds: Aabb,
    pub views: u32,
    pub clip_planes: u8,
}

#[derive(Default)]
pub(super) struct Selection {
    /// In order of id.
    pub facets: Vec<Chosen>,
    pub leaves: Vec<Leaf>,
    /// The place of each window that was halved.
    pub halved: Vec<u64>,
    /// How many dividing lines were numbered.
    pub lines: u32,
    /// The largest error where a streamed frame has nothing to show yet.
    pub unshown: f64,
    /// Outlines in grid coordinates and hulls in the world, kept between frames for their memory.
    outline: [Vec<DVec2>; 2],
    hull: Vec<DVec3>,
}

impl Goal<'_> {
    /// Tests the hull of `points`, grown by `margin`, against every volume and clip plane.
    pub fn sight(&self, points: &[DVec3], margin: f64) -> Sight {
        let reaches = |plane: &Plane| points.iter().any(|&point| plane.distance(point) >= -margin);
        let seen =
            self.volumes.iter().zip(0..).filter(|(volume, _)| !self.culling || volume.planes().iter().all(reaches));
        let bounds: Aabb = Aabb::from_points(points.iter().copied()).padded(margin);
        Sight {
            bounds,
            views: seen.map(|(_, bit)| 1 << bit).sum(),
            clip_planes: self.clip_planes(|plane| points.iter().any(|&point| plane.distance(point) < margin)),
        }
    }

    pub fn clip_planes(&self, cuts: impl Fn(&Plane) -> bool) -> u8 {
        let planes = self.camera.iter().flat_map(|camera| &camera.clip_planes);
        planes.zip(0..).filter(|(plane, _)| cuts(plane)).map(|(_, bit)| 1 << bit).sum()
    }

    /// The magnification of an error on a facet inside the hull of `points`, and the hull's distance from the eye.
    fn magnification(
        &self,
        facet: &Facet,
        points: &[DVec3],
        bounds: &Aabb,
        along_direction: bool,
    ) -> (Magnification, f64) {
        let direction: Option<DVec3> =
            (along_direction && !facet.chart.is_curved()).then_some(facet.chart.direction.base);
        self.camera
            .map_or((Magnification::ONE, f64::INFINITY), |camera| camera.magnification(points, bounds, direction))
    }
}

impl Selection {
    pub fn select(&mut self, scene: &Scene, goal: &Goal<'_>, supply: &mut Supply<'_>) -> Result<()> {
        self.leaves.clear();
        self.halved.clear();
        (self.lines, self.unshown) = (0, 0.0);
        self.gather(scene, goal);
        if let Some(camera) = goal.camera {
            self.facets
                .iter_mut()
                .for_each(|chosen| chosen.turned_away = has_turned_away(goal, camera, scene.facet(chosen.id)));
        }
        for index in 0..self.facets.len() {
            let first: u32 = self.leaves.len() as u32;
            self.choose(scene, goal, supply, index)?;
            self.facets[index].leaves = first..self.leaves.len() as u32;
        }
        Ok(())
    }

    pub fn find(&self, id: FacetId) -> Option<usize> {
        self.facets.binary_search_by_key(&id, |chosen| chosen.id).ok()
    }

    /// Lists the facets whose shells or seams may be in view.
    fn gather(&mut self, scene: &Scene, goal: &Goal<'_>) {
        let chosen = |id: FacetId| Chosen { id, turned_away: false, complete: true, leaves: 0..0 };
        self.facets.clear();
        if !goal.culling {
            self.facets.extend(scene.facets().map(|(id, _)| chosen(id)));
            return;
        }
        let test = |[low, high]: [DVec3; 2]| -> Overlap {
            let overlaps = goal.volumes.iter().map(|volume| match volume.straddled(&Aabb::new(low, high), u32::MAX) {
                None => Overlap::Outside,
                Some(0) => Overlap::Inside,
                Some(_) => Overlap::Partly,
            });
            overlaps.max().unwrap_or(Overlap::Outside)
        };
        scene.search(test, |id, overlap| {
            // A seam in view needs both its sides, and the other may lie outside.
            match overlap == Overlap::Partly && goal.detail && scene.shell_depth(id) > 0.0 {
                true => self.facets.extend(scene.touching(id).map(chosen)),
                false => self.facets.push(chosen(id)),
            }
        });
        self.facets.sort_unstable_by_key(|chosen| chosen.id);
        self.facets.dedup_by_key(|chosen| chosen.id);
    }

    /// Adds the leaves of one facet.
    fn choose(&mut self, scene: &Scene, goal: &Goal<'_>, supply: &mut Supply<'_>, index: usize) -> Result<()> {
        let Chosen { id, turned_away, .. } = self.facets[index];
        let (facet, material) = (scene.facet(id), scene.material_of(scene.facet(id)));
        let unseen: u32 = if turned_away && goal.culling { CAMERA } else { 0 };
        let seams: u32 = if goal.detail { self.live_seams(scene, goal, id, turned_away) } else { 0 };
        if unseen != 0 && seams == 0 && goal.volumes.len() == 1 {
            return Ok(());
        }
        let summary: Option<Summary> =
            facet.cells.zip(material.height_source()).map(|(cells, relief)| relief.summary(cells));
        let offsets: [f64; 2] = summary
            .and_then(|summary| summary.extent.range())
            .map_or([0.0; 2], |range| range.map(|value| material.offset(value)));
        let omitted: f64 = offsets[0].abs().max(offsets[1].abs());

        // The plain facet will do if all its relief is within the tolerance.
        self.hull.clear();
        self.hull.extend(shell(facet, [offsets[0].min(offsets[1]).min(0.0), offsets[0].max(offsets[1]).max(0.0)]));
        let (magnification, _) =
            goal.magnification(facet, &self.hull, &Aabb::from_points(self.hull.iter().copied()), true);
        let has_holes: bool = summary.is_some_and(|summary| summary.extent.holes);
        if goal.detail && (has_holes || omitted > magnification.distance_for(goal.tolerance)) {
            self.facets[index].complete = !has_holes;
            return Descent::run(self, scene, goal, supply, index, unseen, seams);
        }
        self.hull.clear();
        self.hull.extend(facet.corners.iter().map(|corner| corner.position));
        let mut sight: Sight = goal.sight(&self.hull, 0.0);
        sight.views &= !unseen;
        if goal.culling && goal.camera.is_some_and(|camera| sees_back_of_plane(camera, facet)) {
            sight.views &= !CAMERA;
        }
        if sight.views != 0 || (seams != 0 && goal.sight(&self.hull, scene.neighbourhood(id).reach).views != 0) {
            self.leaves.push(Leaf { chosen: index as u32, sight, magnification, omitted, patch: None });
        }
        Ok(())
    }

    /// One bit for each edge with a seam that can be seen: not all the facets at its ends have turned away.
    fn live_seams(&self, scene: &Scene, goal: &Goal<'_>, id: FacetId, turned_away: bool) -> u32 {
        let near: &crate::scene::Neighbourhood = scene.neighbourhood(id);
        let shown = |other: &FacetId| self.find(*other).is_some_and(|index| !self.facets[index].turned_away);
        let live = |edge: u8| -> bool {
            let ends = scene.facet(id).edge(edge.into());
            !turned_away
                || goal.volumes.len() > 1
                || ends.into_iter().flat_map(|corner| scene.meeting_at(corner)).any(shown)
        };
        near.partners
            .iter()
            .filter(|partner| near.reach > 0.0 && live(partner.edge))
            .fold(0, |edges, partner| edges | 1 << partner.edge)
    }
}

/// The corners of the prism between two offsets.
fn shell(facet: &Facet, offsets: [f64; 2]) -> impl Iterator<Item = DVec3> + '_ {
    facet
        .corners
        .iter()
        .flat_map(move |corner| offsets.map(|offset| corner.position + facet.direction_at(corner) * offset))
}

/// Whether no part of the facet's relief can face the camera. Steep relief still does from far round the back.
fn has_turned_away(goal: &Goal<'_>, camera: &Camera, facet: &Facet) -> bool {
    if !sees_back_of_plane(camera, facet) {
        return false;
    }
    facet.cells.is_none() || !goal.detail
}
