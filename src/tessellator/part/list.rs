//! The parts of one channel or bake, in stable slots. They keep their own counts and deltas as they come and go.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::kinds::{Geometry, Part, SeamVertex};
use crate::scene::FacetId;
use crate::tessellator::pool::{Pool, bits, recycle};
use crate::tessellator::view::{Boxes, CAMERA, Kind, Sight};

/// Names a [`Piece`](crate::Piece) for as long as its triangles, their attributes and its material stay the same. No
/// two pieces of a frame have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PieceId(pub(crate) u64);

impl From<PieceId> for u64 {
    fn from(id: PieceId) -> Self {
        id.0
    }
}

/// Counts over the parts that some view needs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Totals {
    pub parts: usize,
    pub triangles: usize,
    /// Those of patches and seams.
    pub relief_triangles: usize,
    /// Those that the camera needs, and their vertices.
    pub drawn_triangles: usize,
    pub drawn_vertices: usize,
}

impl Totals {
    /// `step` is 1 to add a part, and −1 to take it away.
    fn count(&mut self, part: &Part, step: isize) {
        let add = |total: &mut usize, counts: bool, amount: u32| {
            *total = total.wrapping_add_signed(step * isize::from(counts) * amount as isize);
        };
        let (is_needed, is_plain) = (part.views != 0, matches!(part.geometry, Geometry::Plain(_)));
        add(&mut self.parts, is_needed, 1);
        add(&mut self.triangles, is_needed, part.triangle_count);
        add(&mut self.relief_triangles, is_needed && !is_plain, part.triangle_count);
        add(&mut self.drawn_triangles, part.is_drawn(), part.triangle_count);
        add(&mut self.drawn_vertices, part.is_drawn(), part.vertex_count);
    }
}

#[derive(Default)]
struct Lanes {
    boxes: Boxes,
    /// A bit for each part that some view needs.
    visible: u64,
    /// A bit for each that the last frame had, and has not been told to go.
    published: u64,
}

#[derive(Default)]
pub(crate) struct Parts {
    pool: Pool<Part, Lanes>,
    pub totals: Totals,
    /// The camera draws no seam that touches one of these.
    concealed: Arc<FxHashSet<FacetId>>,
    /// Some part has come into view or left it since the last frame.
    has_changed: bool,
    /// Those of the last frame that have gone since.
    gone: Vec<PieceId>,
    /// The last frame's deltas.
    pub appeared: Vec<u32>,
    pub removed: Vec<PieceId>,
    /// Made when it is first asked for, since an engine that follows the deltas never does.
    order: OnceLock<Vec<u32>>,
    /// Working memory.
    changed: Vec<u32>,
    is_back: Vec<bool>,
    /// What the seams' meshes take.
    seam_bytes: usize,
}

fn seam_bytes(part: &Part) -> usize {
    let Geometry::Seam(mesh) = &part.geometry else { return 0 };
    size_of_val(&*mesh.vertices) + size_of_val(&*mesh.triangles)
}

impl std::ops::Index<u32> for Parts {
    type Output = Part;

    #[inline]
    fn index(&self, slot: u32) -> &Part {
        &self.pool[slot]
    }
}

impl Parts {
    /// No view needs it until the next [`look`](Self::look), and then only those in `mask` may.
    pub fn insert(&mut self, part: Part, mask: u32) -> u32 {
        self.seam_bytes += seam_bytes(&part);
        let (bounds, mask, slot) = (part.bounds, mask & self.seam_mask(&part), self.pool.insert(part));
        let (lanes, place) = self.pool.lanes_mut(slot);
        lanes.boxes.set(place, bounds, mask);
        slot
    }

    /// The views that may see a part, if it is a seam.
    fn seam_mask(&self, part: &Part) -> u32 {
        let is_concealed = |vertex: &SeamVertex| self.concealed.contains(&self.pool[vertex.part].facet);
        match &part.geometry {
            Geometry::Seam(mesh) if !self.concealed.is_empty() && mesh.vertices.iter().any(is_concealed) => !CAMERA,
            _ => u32::MAX,
        }
    }

    pub fn concealed(&self) -> &Arc<FxHashSet<FacetId>> {
        &self.concealed
    }

    /// Replaces the facets that are hidden from the camera. The seams must be up to date.
    pub fn conceal(&mut self, facets: &Arc<FxHashSet<FacetId>>) {
        self.concealed = Arc::clone(facets);
        let seams = self.slots().filter(|&slot| matches!(self.pool[slot].geometry, Geometry::Seam(_)));
        let masks: Vec<(u32, u32)> = seams.map(|slot| (slot, self.seam_mask(&self.pool[slot]))).collect();
        masks.into_iter().for_each(|(slot, mask)| self.set_mask(slot, mask));
    }

    pub fn remove(&mut self, slot: u32) {
        self.set_views(slot, 0);
        self.seam_bytes -= seam_bytes(&self.pool.remove(slot));
    }

    pub fn clear(&mut self) {
        self.slots().collect::<Vec<u32>>().into_iter().for_each(|slot| self.remove(slot));
    }

    pub fn mask(&self, slot: u32) -> u32 {
        let (lanes, place) = self.pool.lanes(slot);
        lanes.boxes.mask(place)
    }

    pub fn set_mask(&mut self, slot: u32, mask: u32) {
        let (lanes, place) = self.pool.lanes_mut(slot);
        lanes.boxes.set_mask(place, mask);
    }

    /// Finds who sees each part. Calls `changed` with each plain facet or patch that has other views than before.
    pub fn look(&mut self, sight: &Sight, mut changed: impl FnMut(&Part)) {
        for (first, used, lanes) in self.pool.pages() {
            self.changed.extend(lanes.boxes.test(sight, Kind::Part, used).map(|place| first + place));
        }
        for index in 0..self.changed.len() {
            let slot: u32 = self.changed[index];
            let (lanes, place) = self.pool.lanes(slot);
            self.set_views(slot, lanes.boxes.views(place));
            if !matches!(self.pool[slot].geometry, Geometry::Seam(_)) {
                changed(&self.pool[slot]);
            }
        }
        recycle(&mut self.changed);
        self.pool.shrink();
    }

    fn set_views(&mut self, slot: u32, views: u32) {
        let part: &mut Part = &mut self.pool[slot];
        self.totals.count(part, -1);
        let (id, was_visible) = (PieceId(part.id), std::mem::replace(&mut part.views, views) != 0);
        self.totals.count(part, 1);
        if was_visible != (views != 0) {
            let (lanes, place) = self.pool.lanes_mut(slot);
            lanes.visible ^= 1 << place;
            self.gone.extend((lanes.published >> place & 1 != 0).then_some(id));
            lanes.published &= !(1 << place);
            (self.order, self.has_changed) = (OnceLock::new(), true);
        }
    }

    /// Ends a frame: what has happened since the last call becomes the deltas. A part that went and came back is in
    /// neither.
    pub fn publish(&mut self) {
        for &slot in &self.appeared {
            if self.pool.contains(slot) {
                self.pool[slot].is_new = false;
            }
        }
        recycle(&mut self.appeared);
        recycle(&mut self.removed);
        if !std::mem::take(&mut self.has_changed) {
            return;
        }
        for (first, _, lanes) in self.pool.pages() {
            self.appeared.extend(bits(lanes.visible & !lanes.published).map(|place| first + place));
            lanes.published = lanes.visible;
        }
        self.gone.sort_unstable();
        self.is_back.resize(self.gone.len(), false);
        self.appeared.retain(|&slot| {
            let part: &mut Part = &mut self.pool[slot];
            part.is_new = self.gone.binary_search(&PieceId(part.id)).map(|index| self.is_back[index] = true).is_err();
            part.is_new
        });
        self.removed.extend(self.gone.iter().zip(&self.is_back).filter(|(_, is_back)| !**is_back).map(|(id, _)| id));
        recycle(&mut self.gone);
        recycle(&mut self.is_back);
    }

    /// Those of every part, needed by a view or not. They follow no order that a frame may depend on.
    pub fn slots(&self) -> impl Iterator<Item = u32> + Clone {
        self.pool.slots()
    }

    /// No slot is this high.
    #[cfg(feature = "gpu")]
    pub fn end(&self) -> usize {
        self.pool.end()
    }

    /// The slots of the parts that some view needs, in an order that depends on those parts alone.
    pub fn visible(&self) -> &[u32] {
        self.order.get_or_init(|| {
            let mut keys: Vec<(FacetId, u64, u32)> = Vec::with_capacity(self.totals.parts);
            let parts = self.slots().map(|slot| (&self.pool[slot], slot)).filter(|(part, _)| part.views != 0);
            keys.extend(parts.map(|(part, slot)| (part.facet, part.rank, slot)));
            keys.sort_unstable();
            keys.iter().map(|key| key.2).collect()
        })
    }

    /// The parts in the [visible](Self::visible) slots.
    pub fn listed(&self) -> impl Iterator<Item = (u32, &Part)> + Clone {
        self.visible().iter().map(|&slot| (slot, &self.pool[slot]))
    }

    /// The memory that it holds, without the patches.
    pub fn bytes(&self) -> usize {
        let slots: usize = self.appeared.capacity() + self.changed.capacity() + self.order.get().map_or(0, Vec::len);
        self.pool.bytes() + self.seam_bytes + 4 * slots + 8 * (self.gone.capacity() + self.removed.capacity())
    }
}
