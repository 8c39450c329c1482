//! Keeps a frame's geometry on the GPU, and sends only what is new.

use glam::DVec3;
use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::device::guarded;
use super::pool::{Block, Pool, ROW, ROW_BYTES};
use super::records::{Addresses, Encoder, FARTHEST, fixed_point};
use super::runs::{Call, Runs};
use crate::error::{Error, ErrorKind, Result};
use crate::scene::MaterialId;
use crate::tessellator::{Form, Frame, Geometry, Piece, Placement};

const LEAST_BUDGET: usize = 1024;

/// A frame's geometry in one GPU buffer of fixed size, for your own shaders to expand.
///
/// A patch takes a few bytes a triangle, once for all the places where it repeats. Patches that go out of view
/// stay until their room is needed. Put [`wgsl`](Self::wgsl) in front of your shader, and give its pipeline a triangle
/// list, no vertex buffers and [`bind_group_layout`](Self::bind_group_layout):
///
/// ```wgsl
/// @vertex
/// fn main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
///     return clip_from_origin * vec4f(basrelief_expand(vertex, instance).position, 1.0);
/// }
/// ```
///
/// Then, for each frame:
///
/// ```
/// # use basrelief::{Frame, View, gpu::{PatchBuffer, wgpu}};
/// # fn each(patches: &mut PatchBuffer, frame: &Frame, view: &View, pass: &mut wgpu::RenderPass) -> basrelief::Result<()> {
/// patches.update(frame, view.eye())?;
/// pass.set_bind_group(0, patches.bind_group(), &[]);
/// for material in patches.materials() {
///     // Set this material's pipeline and textures here.
///     patches.draw(pass, material);
/// }
/// # Ok(()) }
/// ```
pub struct PatchBuffer {
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    bind_group: wgpu::BindGroup,
    pool: Pool,
    /// By digest.
    patches: LruCache<u128, Resident, FxBuildHasher>,
    /// By the key of the mesh, each with the last frame that used it. A record lasts only while every frame does. A frame that uses
    /// a seam uses its sources, and a part's patch too, so the addresses in a record never go stale.
    records: FxHashMap<u64, (Block, u64)>,
    /// The draw list and the origin, as the GPU has them.
    list: Option<(Block, Vec<u32>)>,
    origin: Option<DVec3>,
    runs: Runs,
    encoder: Encoder,
    /// The materials that some record has had fades for.
    faded: FxHashSet<MaterialId>,
    frame: u64,
    stats: UploadStats,
}

struct Resident {
    block: Block,
    /// The words before its vertices.
    vertices: u32,
    last_frame: u64,
}

/// What one frame cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UploadStats {
    /// Bytes of geometry that were sent: new patches, new pieces, and the draw list if it changed.
    pub uploaded_bytes: usize,
    /// Bytes of maps that a [`Renderer`](super::Renderer) sent.
    pub uploaded_map_bytes: usize,
    /// Patches that were sent.
    pub uploaded_patches: usize,
    /// Patches that made way for them.
    pub evicted_patches: usize,
    /// How much of the budget is in use.
    pub resident_bytes: usize,
    /// Draw calls for the camera: at most two for each material.
    pub draw_calls: usize,
}

impl PatchBuffer {
    /// Takes `budget` bytes of the device's memory, or as many as it can bind if that is less.
    ///
    /// # Errors
    /// The budget is under a kibibyte, or the device lacks the memory or storage buffers in vertex shaders.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, budget: usize) -> Result<Self> {
        if budget < LEAST_BUDGET {
            return Err(Error::setting("GPU budget", format!("{budget} bytes"), "at least a kibibyte"));
        }
        let limits: wgpu::Limits = device.limits();
        let most: u64 = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into());
        let rows: u32 = (most.min(budget as u64).max(LEAST_BUDGET as u64) / ROW_BYTES as u64) as u32;
        guarded(device, || {
            let pool: Pool = Pool::new(device, rows);
            let entries: [wgpu::BindGroupLayoutEntry; 2] = [0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Storage { read_only: true },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            });
            let label: wgpu::Label<'_> = Some("basrelief patches");
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
            let entries =
                [0, 1].map(|binding| wgpu::BindGroupEntry { binding, resource: pool.buffer.as_entire_binding() });
            Self {
                queue: queue.clone(),
                bind_group: device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label,
                    layout: &layout,
                    entries: &entries,
                }),
                layout,
                pool,
                patches: LruCache::unbounded_with_hasher(FxBuildHasher),
                records: FxHashMap::default(),
                list: None,
                origin: None,
                runs: Runs::default(),
                encoder: Encoder::default(),
                faded: FxHashSet::default(),
                frame: 0,
                stats: UploadStats::default(),
            }
        })
    }

    /// WGSL that defines `basrelief_expand(vertex_index, instance_index) -> BasreliefVertex`, for a pipeline that has
    /// the [bind group](Self::bind_group) at `group`. All its names start with `basrelief`.
    ///
    /// | Field | Meaning |
    /// |---|---|
    /// | `position: vec3f` | Relative to the origin given to [`update`](Self::update). Bit-equal wherever pieces meet |
    /// | `direction: vec3f` | The polygon's interpolated normal |
    /// | `along_column`, `along_row: vec3f` | The step on the polygon from one height sample to the next |
    /// | `height_scale: f32` | The material's; 0 on a plain polygon |
    /// | `uv: vec2f` | Texture coordinates. Those of a repeating material may be moved by whole repeats |
    /// | `lightmap_uv: vec2f` | Lightmap coordinates |
    /// | `height_uv: vec2f` | Coordinates in the height map, with sample `i` of `n` at `(i + ½) / n` |
    ///
    /// `basrelief_normal(direction, along_column, along_row, slope) -> vec3f` gives the shading normal where the
    /// surface rises by `slope` world units from one column, and from one row, to the next.
    pub fn wgsl(group: u32) -> String {
        include_str!("shaders/expand.wgsl").replace("@group(0)", &format!("@group({group})"))
    }

    /// The layout of the [bind group](Self::bind_group).
    pub fn bind_group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.layout
    }

    /// What the [shader](Self::wgsl) reads. It is the same in every frame.
    pub fn bind_group(&self) -> &wgpu::BindGroup {
        &self.bind_group
    }

    /// Makes `frame` the one that is drawn. Positions will be relative to `origin`, which may move freely.
    ///
    /// It writes through the queue, so submit the draws of one frame before updating to the next. Cameras that are
    /// drawn in one submission need a buffer each.
    ///
    /// # Errors
    /// The frame alone does not fit the budget, and nothing is drawn until one does; or `origin` is out of range.
    pub fn update(&mut self, frame: &Frame<'_>, origin: impl Into<DVec3>) -> Result<UploadStats> {
        let origin: DVec3 = origin.into();
        if !(origin.is_finite() && origin.abs().max_element() <= FARTHEST) {
            return Err(Error::setting("origin", origin, "a point near the scene"));
        }
        self.frame += 1;
        self.stats = UploadStats::default();
        // If the gaps between the frame's own blocks are too short, it may still fit when they are packed.
        if self.admit(frame, origin).or_else(|| self.admit_anew(frame, origin)).is_none() {
            self.clear();
            let (triangles, budget) = (frame.triangle_count(), self.pool.buffer.size());
            let cause: String = format!("{budget} bytes do not hold this frame of {triangles} triangles");
            return Err(Error::new(
                ErrorKind::LimitExceeded,
                "GPU budget",
                cause,
                "raise it, or allow a larger pixel error",
            ));
        }
        if self.origin.replace(origin) != Some(origin) {
            self.pool.write(0, &fixed_point(origin, [0; 2]));
        }
        self.stats.uploaded_bytes = self.pool.flush(&self.queue);
        self.stats.resident_bytes = self.pool.bytes_in_use();
        self.stats.draw_calls = self.calls(0).len();
        Ok(self.stats)
    }

    /// The materials that the camera sees, each once.
    pub fn materials(&self) -> impl Iterator<Item = MaterialId> + '_ {
        self.calls(0).chunk_by(|a, b| a.material == b.material).map(|calls| calls[0].material)
    }

    /// Draws what the camera needs of one material, with the pass's current pipeline and bind groups.
    ///
    /// Triangles are counter-clockwise from the front. Culling back faces and applying the view's clip planes are
    /// left to the pipeline.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, material: MaterialId) {
        let calls: &[Call] = self.calls(0);
        let from: &[Call] = &calls[calls.partition_point(|call| call.material < material)..];
        self.record(pass, &from[..from.partition_point(|call| call.material == material)]);
    }

    /// As [`draw`](Self::draw), for every material in a [shadow view](crate::View::shadow_view). They count from 0.
    pub fn draw_shadow_view(&self, pass: &mut wgpu::RenderPass<'_>, index: usize) {
        self.record(pass, self.calls(u32::try_from(index).unwrap_or(u32::MAX).saturating_add(1)));
    }

    fn calls(&self, view: u32) -> &[Call] {
        let from: &[Call] = &self.runs.calls[self.runs.calls.partition_point(|call| call.view < view)..];
        &from[..from.partition_point(|call| call.view == view)]
    }

    fn record(&self, pass: &mut wgpu::RenderPass<'_>, calls: &[Call]) {
        if let Some((list, _)) = &self.list {
            calls.iter().for_each(|call| call.draw(list, pass));
        }
    }

    /// Whether shading a material takes its heights as well as their slopes.
    pub(super) fn has_fades(&self, material: MaterialId) -> bool {
        self.faded.contains(&material)
    }

    pub(super) fn clear(&mut self) {
        self.pool.clear();
        self.patches.clear();
        self.records.clear();
        self.runs.calls.clear();
        (self.list, self.origin) = (None, None);
    }

    fn admit_anew(&mut self, frame: &Frame<'_>, origin: DVec3) -> Option<()> {
        self.stats.evicted_patches += self.patches.len().saturating_sub(self.stats.uploaded_patches);
        self.stats.uploaded_patches = 0;
        self.clear();
        self.admit(frame, origin)
    }

    /// `None` if the pool ran out of room.
    fn admit(&mut self, frame: &Frame<'_>, origin: DVec3) -> Option<()> {
        let layers: Vec<Vec<(u32, Piece<'_>)>> = used_parts(frame);
        let copies = || frame.copies().map(|copy| Piece::new(frame.materials, Form::Copied(copy)));
        self.keep_only(layers.iter().flatten().map(|it| it.1).chain(copies()));
        // The record of each part of a layer, by slot.
        let (mut rows, mut drawn) = (Vec::<u32>::new(), Vec::<(Piece<'_>, u32)>::with_capacity(frame.piece_count()));
        for (parts, used) in frame.layers().zip(layers) {
            rows.resize(parts.end(), 0);
            for (slot, piece) in used {
                rows[slot as usize] = self.admit_piece(piece, &rows)?;
            }
            let listed = parts.listed().map(|(slot, part)| (Form::Part(parts, part), rows[slot as usize]));
            drawn.extend(listed.map(|(form, record)| (Piece::new(frame.materials, form), record)));
        }
        for piece in copies() {
            drawn.push((piece, self.admit_piece(piece, &[])?));
        }
        self.runs.list(&drawn, frame.camera.eye, origin);
        if self.list.as_ref().is_none_or(|(_, sent)| *sent != self.runs.words) {
            let (old, spare) = self.list.take().unzip();
            old.into_iter().for_each(|block| self.pool.release(block));
            let block: Block = self.allocate(self.runs.words.len().max(1))?;
            if !self.runs.words.is_empty() {
                self.pool.write(block.start, &self.runs.words);
            }
            self.list = Some((block, std::mem::replace(&mut self.runs.words, spare.unwrap_or_default())));
        }
        Some(())
    }

    /// Returns the row of its record. `rows` has those of a seam's sources.
    fn admit_piece(&mut self, piece: Piece<'_>, rows: &[u32]) -> Option<u32> {
        if let Some((record, _)) = self.records.get(&piece.mesh_key()) {
            return Some(record.start);
        }
        let mut patch: Option<Addresses> = None;
        match piece.form {
            Form::Part(parts, part) => {
                if let Some(placement) = part.placement() {
                    patch = Some(self.admit_patch(placement)?);
                }
                self.encoder.part(piece, (parts, part), patch, rows);
            }
            Form::Copied(copy) => self.encoder.chunk(piece, &copy.chunk),
        }
        self.faded.extend(std::mem::take(&mut self.encoder.has_fades).then(|| piece.material()));
        let block: Block = self.allocate(self.encoder.words.len())?;
        if patch.is_none() {
            self.encoder.move_mesh_to(block.start);
        }
        self.pool.write(block.start, &self.encoder.words);
        Some(self.records.entry(piece.mesh_key()).or_insert((block, self.frame)).0.start)
    }

    /// Frees the records of other frames, and shields this one's patches from eviction.
    fn keep_only<'a>(&mut self, used: impl Iterator<Item = Piece<'a>>) {
        for piece in used {
            self.records.get_mut(&piece.mesh_key()).into_iter().for_each(|record| record.1 = self.frame);
            if let Some(patch) = piece.patch().and_then(|patch| self.patches.get_mut(&patch.key())) {
                patch.last_frame = self.frame;
            }
        }
        self.records.extract_if(|_, record| record.1 != self.frame).for_each(|(_, record)| self.pool.release(record.0));
    }

    fn admit_patch(&mut self, placement: &Placement) -> Option<Addresses> {
        if !self.patches.contains(&placement.patch.digest()) {
            let vertices: u32 = self.encoder.patch(&placement.patch);
            let block: Block = self.allocate(self.encoder.words.len())?;
            self.pool.write(block.start, &self.encoder.words);
            self.patches.put(placement.patch.digest(), Resident { block, vertices, last_frame: self.frame });
            self.stats.uploaded_patches += 1;
        }
        let patch: &Resident = self.patches.peek(&placement.patch.digest())?;
        let fans: u32 = patch.block.start * ROW as u32;
        Some(Addresses { fans, vertices: fans + patch.vertices })
    }

    /// Evicts the patches that have been out of view longest until there is room.
    fn allocate(&mut self, words: usize) -> Option<Block> {
        loop {
            if let Some(block) = self.pool.allocate(words) {
                return Some(block);
            }
            self.patches.peek_lru().filter(|(_, patch)| patch.last_frame < self.frame)?;
            self.pool.release(self.patches.pop_lru()?.1.block);
            self.stats.evicted_patches += 1;
        }
    }
}

/// For each layer, the parts that a frame uses with their slots, sources before their seams. A seam can name the vertices
/// of a part that no view needs.
fn used_parts<'a>(frame: &Frame<'a>) -> Vec<Vec<(u32, Piece<'a>)>> {
    let used = frame.layers().map(|parts| {
        let (mut is_listed, mut used) = (vec![false; parts.end()], Vec::new());
        for (slot, part) in parts.listed() {
            let named = if let Geometry::Seam(mesh) = &part.geometry { &mesh.vertices[..] } else { &[] };
            let slots = named.iter().map(|named| named.part).chain([slot]);
            let new = slots.filter(|&slot| !std::mem::replace(&mut is_listed[slot as usize], true));
            used.extend(new.map(|slot| (slot, Piece::new(frame.materials, Form::Part(parts, &parts[slot])))));
        }
        used
    });
    used.collect()
}

impl std::fmt::Debug for PatchBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "PatchBuffer({} of {} bytes)", self.pool.bytes_in_use(), self.pool.buffer.size())
    }
}
