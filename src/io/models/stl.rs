//! STL, binary or text. Its normals are redundant and often wrong, so they are not read.

use glam::{DVec3, Vec3};

use super::draft::{Draft, DraftMaterial, Face, Place, corrupt};
use crate::error::Result;
use crate::io::source::text_of;

const HEADER: usize = 84;
const RECORD: usize = 50;

pub(super) fn read(bytes: &[u8], draft: &mut Draft) -> Result<()> {
    draft.materials.push(DraftMaterial::clay(""));
    let count: Option<u32> =
        bytes.get(HEADER - 4..).and_then(|rest| rest.first_chunk()).map(|&it| u32::from_le_bytes(it));
    let length: Option<usize> = count.and_then(|count| (count as usize).checked_mul(RECORD)?.checked_add(HEADER));
    // Many binary files start with "solid" too, so test the length. Text read as the count would claim gigabytes.
    if let Some(records) = length.and_then(|length| bytes.get(HEADER..length)) {
        return read_binary(records.as_chunks().0, draft);
    }
    let text = text_of(bytes);
    if text.contains('\0') || !text.trim_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case("solid")) {
        return Err(corrupt("header", "it declares more triangles than the file holds"));
    }
    read_text(&text, draft)
}

fn read_binary(records: &[[u8; RECORD]], draft: &mut Draft) -> Result<()> {
    draft.reserve(records.len())?;
    records.iter().zip(1..).try_for_each(|(record, number)| {
        let numbers: &[[u8; 4]] = record[12..48].as_chunks().0;
        let corners = numbers.as_chunks::<3>().0.iter().map(|it| Vec3::from(it.map(f32::from_le_bytes)).as_dvec3());
        draft.push(Face::new(corners, Place::Number(number)))
    })
}

/// A file may hold several solids.
fn read_text(text: &str, draft: &mut Draft) -> Result<()> {
    let (mut corners, mut is_open) = (Vec::<DVec3>::new(), false);
    for (line, content) in (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' })) {
        let (mut words, fault) = (content.split_whitespace(), |cause: &str| corrupt(format!("line {line}"), cause));
        match words.next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "vertex" => match words.map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
                Ok(&[x, y, z]) => corners.push(DVec3::new(x, y, z)),
                _ => return Err(fault("a vertex is not three numbers")),
            },
            "endloop" if corners.len() < 3 => return Err(fault("a face has fewer than 3 corners")),
            "endloop" => {
                super::draft::check_faces(draft.faces.len() + 1)?;
                draft.push(Face::new(corners.drain(..), Place::Line(line)))?;
            }
            "facet" => is_open = true,
            "endsolid" => is_open = false,
            _ => {}
        }
    }
    if is_open { Err(corrupt("end", "the file is cut short, as it has no endsolid")) } else { Ok(()) }
}
