//! The draw lists. Each is one draw call, for one view and one material.
//!
//! | A list of | One item is | Stored in |
//! |---|---|---|
//! | The instances of one mesh | A piece's entry | Rows |
//! | A *batch* of seams, plain facets and small patches | Indices for eight triangles of a piece | The index buffer |
//!
//! A list has no gaps: a piece's items are swap-removed, so the cost of a change is proportional to that piece's items.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pool::{Indices, MeshKey, Pool};
use super::rows::ROW;
use super::store::{Area, Block};
use crate::scene::MaterialId;
use crate::tessellator::PieceId;

/// Shadow view `i` is view `i + 1`.
pub(in crate::gpu) const CAMERA_VIEW: usize = 0;
/// An extra view for the pieces that some shadow view needs and the camera does not.
pub(in crate::gpu) const UNSEEN: usize = crate::limits::SHADOW_VIEWS + 1;

/// The indices in one item of a batch. Swap-removal scatters a piece's items. Eight triangles still share most of their
/// vertices, and waste little padding on a small piece.
const ITEM_INDICES: usize = 3 * 8;

/// The key of a draw list within a view.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Call {
    pub material: MaterialId,
    /// `None` for the batch. Finer levels are nearer and sort first, so that the depth test skips shading the surfaces
    /// that they hide.
    pub mesh: Option<(Reverse<u8>, MeshKey)>,
}

#[derive(Default)]
struct List {
    /// `None` for a batch.
    mesh: Option<Indices>,
    words: Vec<u32>,
    /// For each item: its piece, and its index among that piece's items.
    owners: Vec<(PieceId, u32)>,
    block: Option<Block>,
    /// The items that have changed since the last upload.
    unsent: Vec<u32>,
}

impl List {
    /// The area that stores the list, and the number of words in an item.
    fn form(&self) -> (Area, usize) {
        if self.mesh.is_some() { (Area::Rows, ROW) } else { (Area::Indices, ITEM_INDICES) }
    }

    fn send(&mut self, pool: &mut Pool) -> Option<()> {
        let ((area, item), count) = (self.form(), self.owners.len());
        let is_fit = |block: &Block| (self.words.len()..=4 * self.words.len()).contains(&block.words());
        if let Some(block) = self.block.as_ref().filter(|block| is_fit(block)) {
            self.unsent.retain(|&place| (place as usize) < count);
            self.unsent.sort_unstable();
            self.unsent.dedup();
            for run in self.unsent.chunk_by(|a, b| a + 1 == *b) {
                let first: usize = run[0] as usize * item;
                pool.store.write(
                    area,
                    block.start + (first / area.step()) as u32,
                    &self.words[first..][..run.len() * item],
                );
            }
        } else {
            self.block.take().into_iter().for_each(|block| pool.store.release(block));
            if count > 0 {
                let block: &Block = self.block.insert(pool.allocate(area, (count + count / 2) * item)?);
                pool.store.write(area, block.start, &self.words);
            }
        }
        self.unsent.clear();
        Some(())
    }
}

#[derive(Default)]
pub(super) struct Lists {
    views: [BTreeMap<Call, List>; UNSEEN + 1],
    /// The positions of each piece's items in its list, for each view.
    places: FxHashMap<(usize, PieceId), SmallVec<[u32; 4]>>,
    changed: Vec<(usize, Call)>,
}

impl Lists {
    /// Adds a piece's items. `mesh` is the indices of the call's mesh, or `None` for a batch.
    pub fn insert(&mut self, view: usize, call: Call, mesh: Option<Indices>, piece: PieceId, items: &[u32]) {
        let list: &mut List = self.views[view].entry(call).or_insert_with(|| List { mesh, ..List::default() });
        let (first, count) = (list.owners.len() as u32, items.len().div_ceil(list.form().1) as u32);
        list.words.extend_from_slice(items);
        // Pad the last item with degenerate triangles.
        list.words.resize((first + count) as usize * list.form().1, items.last().copied().unwrap_or(0));
        list.owners.extend((0..count).map(|number| (piece, number)));
        list.unsent.extend(first..first + count);
        self.places.insert((view, piece), (first..first + count).collect());
        self.changed.push((view, call));
    }

    pub fn remove(&mut self, view: usize, call: Call, piece: PieceId) {
        let Some((list, mut places)) = self.views[view].get_mut(&call).zip(self.places.remove(&(view, piece))) else {
            return;
        };
        // Remove from the back, so that none of this piece's items is moved and the moved items keep their order.
        places.sort_unstable_by_key(|&place| Reverse(place));
        let item: usize = list.form().1;
        for place in places {
            let last: usize = list.words.len() - item;
            list.words.copy_within(last.., place as usize * item);
            list.words.truncate(last);
            list.owners.swap_remove(place as usize);
            if let Some(&(owner, number)) = list.owners.get(place as usize) {
                self.places.entry((view, owner)).and_modify(|places| places[number as usize] = place);
                list.unsent.push(place);
            }
        }
        self.changed.push((view, call));
    }

    /// Ends a frame and uploads the items that have changed. `None` if there is no room.
    pub fn send(&mut self, pool: &mut Pool) -> Option<()> {
        for (view, call) in self.changed.drain(..) {
            let Some(list) = self.views[view].get_mut(&call) else { continue };
            list.send(pool)?;
            if list.owners.is_empty() {
                self.views[view].remove(&call);
            }
        }
        Some(())
    }

    pub fn call_count(&self, view: usize) -> usize {
        self.views[view].len()
    }

    /// The distinct materials in a view.
    pub fn materials(&self, view: usize) -> impl Iterator<Item = MaterialId> + '_ {
        let lists: &BTreeMap<Call, List> = &self.views[view];
        let next = move |&material: &MaterialId| {
            Some(lists.range((Excluded(Call::last_of(material)), Unbounded)).next()?.0.material)
        };
        std::iter::successors(lists.keys().next().map(|call| call.material), next)
    }

    /// Draws one material of a view. Without `indices` the draws are not indexed: each triangle corner is a separate
    /// vertex, whose `vertex_index` is its position in the index buffer.
    pub fn draw(
        &self,
        view: usize,
        material: MaterialId,
        indices: Option<&wgpu::Buffer>,
        pass: &mut wgpu::RenderPass<'_>,
    ) {
        let calls = (Included(Call { material, mesh: None }), Included(Call::last_of(material)));
        let mut bound: Option<bool> = None;
        for (_, list) in self.views[view].range(calls) {
            let Some(block) = &list.block else { continue };
            // No entry is stored in row 0, so instance 0 tells the shader that it is drawing a batch.
            let (Indices { address, count, is_wide }, instances) = match list.mesh {
                Some(mesh) => (mesh, block.start..block.start + list.owners.len() as u32),
                None => (Indices { address: block.start, count: list.words.len() as u32, is_wide: true }, 0..1),
            };
            let (first, format) =
                if is_wide { (address, wgpu::IndexFormat::Uint32) } else { (2 * address, wgpu::IndexFormat::Uint16) };
            let Some(indices) = indices else {
                pass.draw(first..first + count, instances);
                continue;
            };
            if bound.replace(is_wide) != Some(is_wide) {
                pass.set_index_buffer(indices.slice(..), format);
            }
            pass.draw_indexed(first..first + count, 0, instances);
        }
    }
}

impl Call {
    /// An upper bound on the keys of a material's lists.
    fn last_of(material: MaterialId) -> Self {
        Self { material, mesh: Some((Reverse(0), MeshKey::Chunk(u64::MAX))) }
    }
}
