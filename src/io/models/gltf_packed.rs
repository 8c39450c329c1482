//! Buffer views that are compressed with `EXT_meshopt_compression`.

use std::sync::Arc;

use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter;
use serde_json::{Value, json};

use super::draft::corrupt;
use crate::error::Result;
use crate::io::look::{MESHOPT, items};
use crate::io::source::Source;

/// The codecs' highest compression ratio. Views that claim more, alone or by sharing bytes, are corrupt.
const BEST_RATIO: usize = 64;

/// Decompresses each view into a new buffer, and rewrites `root` to refer to it.
pub(super) fn unpack(root: &mut Value, buffers: &mut Vec<Arc<Source>>) -> Result<()> {
    let mut room: usize = buffers.iter().map(|buffer| buffer.bytes.len()).sum::<usize>().saturating_mul(BEST_RATIO);
    for index in 0..items(&root["bufferViews"]).len() {
        let Some(packing) = root["bufferViews"][index]["extensions"].get(MESHOPT) else { continue };
        let name: String = format!("buffer view {index}");
        let bytes: Vec<u8> = decode(packing, buffers, room).ok_or_else(|| corrupt(&name, "it cannot be unpacked"))?;
        room -= bytes.len();
        let view: &mut Value = &mut root["bufferViews"][index];
        (view["buffer"], view["byteOffset"]) = (json!(buffers.len()), json!(0));
        root["buffers"].as_array_mut().into_iter().for_each(|list| list.push(json!({ "byteLength": bytes.len() })));
        buffers.push(Arc::new(Source::in_memory(name, bytes)));
    }
    Ok(())
}

/// `optimesh` validates the compressed bytes, but panics on a count or stride that is invalid for the mode.
fn decode(packing: &Value, buffers: &[Arc<Source>], room: usize) -> Option<Vec<u8>> {
    let number = |key: &str| usize::try_from(packing[key].as_u64()?).ok();
    let buffer: &[u8] = &buffers.get(number("buffer")?)?.bytes;
    let packed: &[u8] = buffer.get(number("byteOffset").unwrap_or(0)..)?.get(..number("byteLength")?)?;
    let (count, stride) = (number("count")?, number("byteStride")?);
    count.checked_mul(stride).filter(|length| (1..=room).contains(length))?;
    let indices = |decode: fn(&mut [u32], &[u8]) -> bool| -> Option<Vec<u8>> {
        let mut all: Vec<u32> = vec![0; count];
        decode(&mut all, packed).then(|| all.iter().flat_map(|it| it.to_le_bytes().into_iter().take(stride)).collect())
    };
    match (packing["mode"].as_str()?, stride) {
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => indices(|all, packed| decode_index_buffer(all, packed).is_ok()),
        ("INDICES", 2 | 4) => indices(|all, packed| decode_index_sequence(all, packed).is_ok()),
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
            let mut bytes: Vec<u8> = vec![0; count * stride];
            decode_vertex_buffer(&mut bytes, count, stride, packed).ok()?;
            unfiltered(bytes, packing["filter"].as_str().unwrap_or("NONE"), stride)
        }
        _ => None,
    }
}

fn unfiltered(bytes: Vec<u8>, filter: &str, stride: usize) -> Option<Vec<u8>> {
    fn through<T: bytemuck::Pod>(bytes: &[u8], decode: fn(&mut [T])) -> Option<Vec<u8>> {
        let mut values: Vec<T> = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
        decode(&mut values);
        Some(bytemuck::cast_slice(&values).to_vec())
    }
    match (filter, stride) {
        ("NONE", _) => Some(bytes),
        ("QUATERNION", 8) => through(&bytes, vertexfilter::decode_filter_quat),
        ("OCTAHEDRAL", 4) => through(&bytes, vertexfilter::decode_filter_oct8),
        ("OCTAHEDRAL", 8) => through(&bytes, vertexfilter::decode_filter_oct16),
        ("EXPONENTIAL", _) => through(&bytes, vertexfilter::decode_filter_exp),
        _ => None,
    }
}
