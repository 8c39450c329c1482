//! Times passes on the GPU, with timestamp queries.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

/// The most passes that can be timed between two readings. A frame has up to seven, plus one for about each 2 MB that
/// it uploads.
const PASSES: u32 = 1024;

#[derive(Debug)]
pub(super) struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// The number of queries in use: two for each pass.
    used: AtomicU32,
}

impl Stopwatch {
    pub const BYTES: u64 = (2 * PASSES * wgpu::QUERY_SIZE) as u64;

    /// `None` if the device has no timestamps.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let label: wgpu::Label<'_> = Some("basrelief times");
        let (ty, usage) =
            (wgpu::QueryType::Timestamp, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        let buffer = wgpu::BufferDescriptor { label, size: Self::BYTES, usage, mapped_at_creation: false };
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count: 2 * PASSES }),
            resolved: device.create_buffer(&buffer),
            used: AtomicU32::new(0),
        })
    }

    pub fn reset(&self) {
        self.used.store(0, Ordering::Relaxed);
    }

    /// The queries for the start and the end of one more pass.
    pub fn lap(&self) -> Option<(&wgpu::QuerySet, [Option<u32>; 2])> {
        let first: u32 = self.used.fetch_add(2, Ordering::Relaxed);
        (first < 2 * PASSES).then_some((&self.queries, [Some(first), Some(first + 1)]))
    }

    /// Copies the timestamps since the last reset to `offset` in `readback`. Returns their size in bytes; `None` if a
    /// pass was not timed.
    pub fn stop(&self, encoder: &mut wgpu::CommandEncoder, readback: &wgpu::Buffer, offset: u64) -> Option<usize> {
        let count: u32 = Some(self.used.load(Ordering::Relaxed)).filter(|&count| count <= 2 * PASSES)?;
        encoder.resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, readback, offset, u64::from(count * wgpu::QUERY_SIZE));
        Some((count * wgpu::QUERY_SIZE) as usize)
    }

    /// The time for which the GPU was in at least one pass. Overlaps count once, and waits for the CPU between passes
    /// do not count.
    pub fn read(timestamps: &[u8], queue: &wgpu::Queue) -> Duration {
        let (mut ticks, mut reached) = (0_u64, 0_u64);
        for pass in timestamps.as_chunks::<8>().0.as_chunks::<2>().0 {
            let [start, end] = pass.map(u64::from_le_bytes);
            ticks += end.saturating_sub(start.max(reached));
            reached = reached.max(end);
        }
        Duration::from_nanos((ticks as f64 * f64::from(queue.get_timestamp_period())) as u64)
    }
}
