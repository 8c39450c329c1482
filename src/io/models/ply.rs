//! PLY, binary or text.

use glam::{DVec2, DVec3, DVec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{Header, Payload, Property, PropertyAccess, PropertyAccessResult};

use super::draft::{Draft, DraftMaterial, Face, Link, Place, Set, check_faces, corrupt};
use crate::error::Result;

/// A vertex or a face.
#[derive(Default)]
struct Element {
    position: DVec3,
    normal: DVec3,
    uv: Option<DVec2>,
    color: Option<DVec4>,
    corners: Vec<u32>,
    /// Two numbers for each corner, as MeshLab writes them.
    corner_uvs: Vec<f32>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let (value, white): (f64, f64) = match property {
            Property::Double(value) => (value, 1.0),
            Property::UChar(value) => (value.into(), 255.0),
            Property::UShort(value) => (value.into(), 65535.0),
            _ => (property.to_f32_lossy().map_or(f64::NAN, f64::from), 1.0),
        };
        let place = |names: &[&str]| names.iter().position(|&known| known == name).unwrap_or(0);
        match name.trim_start_matches("texture_").trim_start_matches("diffuse_") {
            "x" | "y" | "z" => self.position[place(&["x", "y", "z"])] = value,
            "nx" | "ny" | "nz" => self.normal[place(&["nx", "ny", "nz"])] = value,
            "s" | "u" => self.uv.get_or_insert_default().x = value,
            "t" | "v" => self.uv.get_or_insert_default().y = 1.0 - value,
            "red" => self.color.get_or_insert(DVec4::ONE).x = value / white,
            "green" => self.color.get_or_insert(DVec4::ONE).y = value / white,
            "blue" => self.color.get_or_insert(DVec4::ONE).z = value / white,
            "alpha" => self.color.get_or_insert(DVec4::ONE).w = value / white,
            "vertex_indices" | "vertex_index" => self.corners = property.to_u32_list().unwrap_or(vec![u32::MAX; 3]),
            "texcoord" => self.corner_uvs = if let Property::ListFloat(list) = property { list } else { Vec::new() },
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub(super) fn read(bytes: &[u8], draft: &mut Draft) -> Result<()> {
    let (parser, mut reader) =
        (Parser::<Element>::new(), Reader::new(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)));
    let one_line = |error: &dyn ToString| error.to_string().split_whitespace().collect::<Vec<&str>>().join(" ");
    let header: Header = parser.read_header(&mut reader).map_err(|error| corrupt("header", one_line(&error)))?;
    for element in header.elements.values() {
        if element.count.saturating_mul(element.properties.len().max(1)) > bytes.len() {
            return Err(corrupt("header", format!("it declares more of {:?} than the file holds", element.name)));
        }
        check_faces(if element.name == "vertex" { element.count / 3 } else { element.count })?;
    }
    let payload: Payload<Element> =
        parser.read_payload(&mut reader, &header).map_err(|error| corrupt("elements", one_line(&error)))?;
    let [vertices, faces] = ["vertex", "face"].map(|name| payload.get(name).map_or(&[][..], Vec::as_slice));
    draft.reserve(faces.len())?;
    for (face, number) in faces.iter().zip(1..) {
        let corners: Option<Vec<&Element>> = face.corners.iter().map(|&index| vertices.get(index as usize)).collect();
        let Some(corners) = corners.filter(|corners| corners.len() >= 3) else {
            let cause: String = format!("it needs 3 or more corners among the {} vertices", vertices.len());
            return Err(corrupt(format!("face {number}"), cause));
        };
        let own_uvs = face.corner_uvs.as_chunks().0.iter().map(|&[u, v]| DVec2::new(u.into(), 1.0 - f64::from(v)));
        let colors: Option<Vec<DVec4>> = corners.iter().map(|corner| corner.color.or(face.color)).collect();
        draft.push(Face {
            uvs: match own_uvs.len() == corners.len() {
                true => own_uvs.collect(),
                false => corners.iter().filter_map(|corner| corner.uv).collect(),
            },
            normals: corners.iter().map(|corner| corner.normal).collect(),
            others: colors.map(|colors| (Set::Colors(0), colors)).into_iter().collect(),
            ..Face::new(corners.iter().map(|corner| corner.position), Place::Number(number))
        })?;
    }
    let mut material: DraftMaterial = DraftMaterial::clay("");
    let texture: Option<&str> = header.comments.iter().find_map(|comment| comment.strip_prefix("TextureFile "));
    material.color = texture.map(|file| Link::File(file.trim().into()));
    if material.color.is_some() {
        material.look.set_factor([1.0; 4]);
    }
    draft.materials.push(material);
    Ok(())
}
