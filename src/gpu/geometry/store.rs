//! The GPU memory for geometry, and the uploads to it.
//!
//! A quarter of the budget is an index buffer. The rest is *rows* of four words, which shaders read. Rows are the
//! texels of a texture, because Mesa's software driver reads a storage buffer one word and one vertex at a time.
//!
//! A frame makes many small writes, and each copy on a queue waits for the previous one. So the writes are uploaded as
//! one list, which a compute shader scatters. The shader writes in no fixed order, so no address may be written twice
//! between flushes.

use glam::UVec2;
use wgpu::{BindingResource, BufferUsages, ShaderStages, TextureFormat, TextureUsages};

use super::gaps::Gaps;
use super::rows::ROW;
use crate::gpu::device::{Gpu, READ, WRITTEN, extent};

/// Rows in a line of the texture, as in `expand.wgsl` and `scatter.wgsl`.
const LINE: u32 = 2048;
/// The bits in a row number. An entry stores a piece's level in the other six bits of the word.
pub(super) const ADDRESS_BITS: u32 = 26;
/// The first rows are never allocated. See [`poses`](super::poses).
const RESERVED_ROWS: u32 = 7;
const FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

/// The most words that one thread copies, and the most such spans in one list.
const SPAN: usize = 32;
const SPANS: usize = 1 << 14;
const THREADS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Area {
    /// Addressed in rows.
    Rows,
    /// Addressed in words.
    Indices,
}

impl Area {
    /// The words from one address to the next.
    pub fn step(self) -> usize {
        if self == Self::Rows { ROW } else { 1 }
    }
}

/// An allocated range of one area.
pub(super) struct Block {
    area: Area,
    pub start: u32,
    pub length: u32,
}

impl Block {
    pub fn words(&self) -> usize {
        self.length as usize * self.area.step()
    }
}

pub(super) struct Store {
    gpu: Gpu,
    pub rows: wgpu::TextureView,
    pub indices: wgpu::Buffer,
    /// The number of addresses in each area, and the free ones.
    lengths: [u32; 2],
    gaps: [Gaps; 2],
    words_in_use: usize,
    /// The pending writes. Each span is its address, with its area in the top bit, and its start in `words`.
    spans: Vec<(u32, usize)>,
    words: Vec<u32>,
    list: wgpu::Buffer,
    scatter: (wgpu::ComputePipeline, wgpu::BindGroup),
}

impl Store {
    /// Each area is limited to the size that the device can bind.
    pub fn new(gpu: &Gpu, budget: usize) -> Self {
        let (limits, words) = (gpu.device.limits(), budget as u64 / 4);
        let most_rows: u64 = (u64::from(limits.max_texture_dimension_2d) * u64::from(LINE)).min(1 << ADDRESS_BITS);
        let most_indices: u64 = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / 4;
        let lengths: [u32; 2] =
            [(words * 3 / 4 / ROW as u64).min(most_rows), (words / 4).min(most_indices)].map(|it| it as u32);
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
        let rows: wgpu::TextureView = gpu.texture(extent(UVec2::new(LINE, lengths[0].div_ceil(LINE))), FORMAT, usage);
        let indices: wgpu::Buffer = gpu.buffer(4 * lengths[1] as usize, BufferUsages::INDEX | BufferUsages::STORAGE);
        let list: wgpu::Buffer =
            gpu.buffer(4 * (2 + SPANS * (2 + SPAN)), BufferUsages::STORAGE | BufferUsages::COPY_DST);

        let (access, view_dimension) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
        let texels = wgpu::BindingType::StorageTexture { access, format: FORMAT, view_dimension };
        let layout: wgpu::BindGroupLayout = gpu.layout(&[READ, texels, WRITTEN].map(|it| (ShaderStages::COMPUTE, it)));
        let resources = [list.as_entire_binding(), BindingResource::TextureView(&rows), indices.as_entire_binding()];
        let module: wgpu::ShaderModule = gpu.module(include_str!("scatter.wgsl").into());
        let scatter = (gpu.compute_pipeline(&module, "scatter", &layout), gpu.bind(&layout, resources));
        let (gaps, spans, words) = (all_free(lengths), Vec::new(), Vec::new());
        Self { gpu: gpu.clone(), rows, indices, lengths, gaps, words_in_use: 0, spans, words, list, scatter }
    }

    pub fn bytes(&self) -> usize {
        4 * (self.lengths[0] as usize * ROW + self.lengths[1] as usize)
    }

    pub fn bytes_in_use(&self) -> usize {
        4 * (self.words_in_use + RESERVED_ROWS as usize * ROW)
    }

    /// `None` if no gap is that long.
    pub fn allocate(&mut self, area: Area, words: usize) -> Option<Block> {
        let length: u32 = words.div_ceil(area.step()).max(1).try_into().ok()?;
        let block: Block = Block { area, start: self.gaps[area as usize].take(length)?, length };
        self.words_in_use += block.words();
        Some(block)
    }

    pub fn release(&mut self, block: Block) {
        self.words_in_use -= block.words();
        self.gaps[block.area as usize].free(block.start..block.start + block.length);
    }

    /// Frees every block, and discards the pending writes.
    pub fn clear(&mut self) {
        (self.gaps, self.words_in_use) = (all_free(self.lengths), 0);
        self.spans.clear();
        self.words.clear();
    }

    /// Queues a write. A partial last row is padded with zeros.
    pub fn write(&mut self, area: Area, address: u32, words: &[u32]) {
        let (first, addresses) = (self.words.len(), (address..).step_by(SPAN / area.step()));
        self.words.extend_from_slice(words);
        self.words.resize(first + words.len().next_multiple_of(area.step()), 0);
        self.spans.extend(addresses.map(|it| it | (area as u32) << 31).zip((first..self.words.len()).step_by(SPAN)));
    }

    /// Uploads the pending writes. Returns the number of bytes uploaded.
    ///
    /// A list holds the number of spans, then each span's start in the list and its address, then the end of the last
    /// span, and then the data.
    pub fn flush(&mut self) -> usize {
        let (mut sent, mut list) = (0, Vec::<u32>::new());
        for (index, spans) in self.spans.chunks(SPANS).enumerate() {
            let (start, end) = (spans[0].1, self.spans.get((index + 1) * SPANS).map_or(self.words.len(), |it| it.1));
            let place = |word: usize| (2 + 2 * spans.len() + word - start) as u32;
            list.clear();
            list.push(spans.len() as u32);
            list.extend(spans.iter().flat_map(|&(address, first)| [place(first), address]));
            list.push(place(end));
            self.gpu.queue.write_buffer(&self.list, 0, bytemuck::cast_slice(&list));
            self.gpu.queue.write_buffer(
                &self.list,
                4 * list.len() as u64,
                bytemuck::cast_slice(&self.words[start..end]),
            );
            self.gpu.submit(|encoder| {
                let mut pass: wgpu::ComputePass<'_> = self.gpu.compute_pass(encoder);
                pass.set_pipeline(&self.scatter.0);
                pass.set_bind_group(0, &self.scatter.1, &[]);
                pass.dispatch_workgroups(spans.len().div_ceil(THREADS) as u32, 1, 1);
            });
            sent += 4 * (list.len() + end - start);
        }
        self.spans.clear();
        self.words.clear();
        // A first frame can upload a hundred times as much as later frames.
        self.spans.shrink_to(SPANS);
        self.words.shrink_to(SPANS * SPAN);
        sent
    }
}

fn all_free([rows, indices]: [u32; 2]) -> [Gaps; 2] {
    [RESERVED_ROWS..rows, 0..indices].map(Gaps::new)
}
