//! A reference GLB viewer that follows the glTF specification. It shares no code with the writer.

use std::collections::HashMap;

use basrelief::glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Vec4Swizzles};
use serde_json::Value;

use crate::files::samples::unpacked;

pub struct Seen {
    pub root: Value,
    binary: Vec<u8>,
    pub parts: Vec<Part>,
    images: Vec<image::RgbImage>,
}

/// One primitive as one node draws it, in world space.
pub struct Part {
    pub attributes: HashMap<String, Vec<DVec4>>,
    pub triangles: Vec<[usize; 3]>,
    pub material: Value,
    /// The names of the nodes from the root down.
    pub path: Vec<String>,
    pub mesh: usize,
}

/// A part's attributes at one point.
pub struct Point<'a> {
    pub part: &'a Part,
    pub values: HashMap<&'a str, DVec4>,
}

fn numbers<const N: usize>(field: &Value, default: [f64; N]) -> [f64; N] {
    std::array::from_fn(|place| field[place].as_f64().unwrap_or(default[place]))
}

fn index(field: &Value) -> usize {
    field.as_u64().unwrap_or(0) as usize
}

impl Seen {
    pub fn new(bytes: &[u8]) -> Self {
        let (root, binary) = unpacked(bytes);
        let mut seen = Self { root: root.clone(), binary, parts: Vec::new(), images: Vec::new() };
        let images = 0..root["images"].as_array().map_or(0, Vec::len);
        seen.images = images.map(|it| image::load_from_memory(seen.image(it)).unwrap().to_rgb8()).collect();
        for node in root["scenes"][0]["nodes"].as_array().unwrap() {
            seen.walk(&root["nodes"][index(node)], DMat4::IDENTITY, Vec::new());
        }
        seen
    }

    /// Replaces the first node by one of its coarser levels of detail, as a reader would.
    pub fn level(mut self, level: usize) -> Self {
        let node =
            self.root["nodes"][index(&self.root["nodes"][0]["extensions"]["MSFT_lod"]["ids"][level - 1])].clone();
        self.parts.clear();
        self.walk(&node, DMat4::IDENTITY, Vec::new());
        self
    }

    pub fn image(&self, image: usize) -> &[u8] {
        let view = &self.root["bufferViews"][index(&self.root["images"][image]["bufferView"])];
        &self.binary[index(&view["byteOffset"])..][..index(&view["byteLength"])]
    }

    pub fn accessor(&self, field: &Value) -> Vec<DVec4> {
        let accessor = &self.root["accessors"][index(field)];
        let view = &self.root["bufferViews"][index(&accessor["bufferView"])];
        let width = accessor["type"].as_str().unwrap().strip_prefix("VEC").map_or(1, |width| width.parse().unwrap());
        type Read = fn(&[u8]) -> f64;
        let (size, most, read): (usize, f64, Read) = match index(&accessor["componentType"]) {
            5120 => (1, 127.0, |bytes| (bytes[0] as i8).into()),
            5122 => (2, 32767.0, |bytes| i16::from_le_bytes(*bytes.first_chunk().unwrap()).into()),
            5123 => (2, 65535.0, |bytes| u16::from_le_bytes(*bytes.first_chunk().unwrap()).into()),
            5125 => (4, 1.0, |bytes| u32::from_le_bytes(*bytes.first_chunk().unwrap()).into()),
            _ => (4, 1.0, |bytes| f32::from_le_bytes(*bytes.first_chunk().unwrap()).into()),
        };
        let (stride, unit) =
            (index(&view["byteStride"]).max(size * width), if accessor["normalized"] == true { most } else { 1.0 });
        let number =
            |item: usize, place: usize| read(&self.binary[index(&view["byteOffset"]) + item * stride + place * size..]);
        let item =
            |item| DVec4::from([0, 1, 2, 3].map(|place| if place < width { number(item, place) / unit } else { 0.0 }));
        (0..index(&accessor["count"])).map(item).collect()
    }

    fn walk(&mut self, node: &Value, parent: DMat4, mut path: Vec<String>) {
        let rotation = DQuat::from_array(numbers(&node["rotation"], [0.0, 0.0, 0.0, 1.0]));
        let [scale, translation] = [numbers(&node["scale"], [1.0; 3]), numbers(&node["translation"], [0.0; 3])];
        let matrix = DMat4::from_cols_array(&numbers(&node["matrix"], DMat4::IDENTITY.to_cols_array()));
        let world =
            parent * matrix * DMat4::from_scale_rotation_translation(scale.into(), rotation, translation.into());
        let (linear, root) = (DMat3::from_mat4(world), self.root.clone());
        path.push(node["name"].as_str().unwrap_or_default().into());
        for primitive in
            node["mesh"].as_u64().iter().flat_map(|&it| root["meshes"][it as usize]["primitives"].as_array().unwrap())
        {
            let placed = |name: &str, value: DVec4| match name {
                "POSITION" => world * value.with_w(1.0),
                "NORMAL" => (linear.inverse().transpose() * value.xyz()).normalize().extend(0.0),
                "TANGENT" => (linear * value.xyz()).normalize().extend(value.w * linear.determinant().signum()),
                _ => value,
            };
            let attributes = primitive["attributes"].as_object().unwrap().iter();
            let attributes = attributes
                .map(|(name, it)| (name.clone(), self.accessor(it).into_iter().map(|it| placed(name, it)).collect()));
            let order = if linear.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            let triangles =
                self.accessor(&primitive["indices"]).chunks(3).map(|it| order.map(|k| it[k].x as usize)).collect();
            let material = root["materials"][primitive["material"].as_u64().expect("a material") as usize].clone();
            let part = Part {
                attributes: attributes.collect(),
                triangles,
                material,
                path: path.clone(),
                mesh: index(&node["mesh"]),
            };
            self.parts.push(part);
        }
        for child in node["children"].as_array().into_iter().flatten() {
            self.walk(&root["nodes"][index(child)], world, path.clone());
        }
    }

    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        let corners = |part: &Part| -> Vec<_> {
            part.triangles.iter().map(|it| it.map(|k| part.attributes["POSITION"][k].xyz())).collect()
        };
        self.parts.iter().flat_map(corners).collect()
    }

    /// The first point that a ray meets.
    pub fn along(&self, origin: DVec3, direction: DVec3) -> Point<'_> {
        let hits = self.parts.iter().flat_map(|part| {
            part.triangles.iter().filter_map(move |corners| {
                let [a, b, c] = corners.map(|corner| part.attributes["POSITION"][corner].xyz());
                let [distance, u, v] =
                    (DMat3::from_cols(-direction, b - a, c - a).inverse_or_zero() * (origin - a)).to_array();
                let faces_it = (b - a).cross(c - a).dot(direction) < 0.0;
                (faces_it && distance > 0.0 && u.min(v).min(1.0 - u - v) > -1e-7).then_some((
                    distance,
                    part,
                    *corners,
                    [1.0 - u - v, u, v],
                ))
            })
        });
        let (_, part, corners, weights) = hits.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a surface");
        let mixed = |values: &[DVec4]| (0..3).map(|k| values[corners[k]] * weights[k]).sum();
        Point { part, values: part.attributes.iter().map(|(name, values)| (name.as_str(), mixed(values))).collect() }
    }

    pub fn topmost(&self, [x, z]: [f64; 2]) -> Point<'_> {
        self.along(DVec3::new(x, 1000.0, z), DVec3::NEG_Y)
    }

    pub fn height(&self, at: [f64; 2]) -> f64 {
        self.topmost(at).values["POSITION"].y
    }

    pub fn sampler(&self, reference: &Value) -> &Value {
        &self.root["samplers"][index(&self.root["textures"][index(&reference["index"])]["sampler"])]
    }

    /// A texture's bands at a point, from 0 to 1.
    pub fn sample(&self, reference: &Value, point: &Point) -> DVec3 {
        let image = &self.images[index(&self.root["textures"][index(&reference["index"])]["source"])];
        let (size, sampler) = (DVec2::new(image.width().into(), image.height().into()), self.sampler(reference));
        let place = point.uv(reference) * size - 0.5;
        let texel = |step: DVec2| {
            let [x, y] = [(0, "wrapS"), (1, "wrapT")].map(|(axis, wrap)| {
                let (at, size) = ((place.floor() + step)[axis] as i64, size[axis] as i64);
                match index(&sampler[wrap]) {
                    33071 => at.clamp(0, size - 1),
                    33648 => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
                    _ => at.rem_euclid(size),
                }
            });
            DVec3::from(image[(x as u32, y as u32)].0.map(f64::from))
                * (1.0 - (place - place.floor() - step).abs()).element_product()
        };
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(texel).iter().sum::<DVec3>() / 255.0
    }

    /// The shading normal at a point.
    pub fn normal(&self, point: &Point) -> DVec3 {
        let (normal, reference) = (point.values["NORMAL"].xyz().normalize(), &point.part.material["normalTexture"]);
        if reference.is_null() {
            return normal;
        }
        let (tangent, scale) = (point.values["TANGENT"], reference["scale"].as_f64().unwrap_or(1.0));
        let axes = DMat3::from_cols(
            tangent.xyz().normalize(),
            normal.cross(tangent.xyz().normalize()) * tangent.w.signum(),
            normal,
        );
        (axes * ((self.sample(reference, point) * 2.0 - 1.0) * DVec3::new(scale, scale, 1.0))).normalize()
    }
}

impl Point<'_> {
    /// The coordinates that a texture reference samples at this point.
    pub fn uv(&self, reference: &Value) -> DVec2 {
        let moved = &reference["extensions"]["KHR_texture_transform"];
        let uv = self.values[format!("TEXCOORD_{}", index(&reference["texCoord"])).as_str()].xy();
        let turn = DVec2::from_angle(-moved["rotation"].as_f64().unwrap_or(0.0));
        turn.rotate(uv * DVec2::from(numbers(&moved["scale"], [1.0; 2])))
            + DVec2::from(numbers(&moved["offset"], [0.0; 2]))
    }
}
