//! A TIFF writer that follows the specification, for the layouts that the `tiff` crate does not write.

use std::collections::BTreeMap;

type Pack = fn(Vec<u8>, [u32; 2]) -> Vec<u8>;

#[derive(Clone)]
pub enum Field {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(String),
}

/// One image. A sample is the number that `Image::new` was given for its column, row and band.
#[derive(Clone)]
pub struct Image {
    size: [usize; 3],
    values: Vec<f64>,
    /// As in `u16`, `i8` or `f32`.
    pub kind: &'static str,
    pub planar: bool,
    /// Tiles of 16x16, or else strips of 16 rows.
    pub tiled: bool,
    /// Omits each block that holds only this value.
    pub sparse: Option<f64>,
    /// The compression's code, and an encoder that takes a block's bytes, width and height.
    pub codec: (u16, Pack),
    tags: BTreeMap<u16, Field>,
}

fn ordered(mut little: Vec<u8>, big_endian: bool) -> Vec<u8> {
    if big_endian {
        little.reverse();
    }
    little
}

impl Image {
    pub fn new(kind: &'static str, size: [usize; 3], value: impl Fn(usize, usize, usize) -> f64) -> Self {
        let [width, height, bands] = size;
        let values = (0..width * height * bands).map(|at| value(at / bands % width, at / bands / width, at % bands));
        let (tags, codec) = (BTreeMap::new(), (1, (|bytes, _| bytes) as _));
        Self { size, values: values.collect(), kind, planar: false, tiled: false, sparse: None, codec, tags }
    }

    pub fn tag(mut self, tag: u16, field: Field) -> Self {
        self.tags.insert(tag, field);
        self
    }

    pub fn text(self, tag: u16, text: &str) -> Self {
        self.tag(tag, Field::Text(text.into()))
    }

    pub fn short(self, tag: u16, value: u16) -> Self {
        self.tag(tag, Field::Shorts(vec![value]))
    }

    /// GeoTIFF's keys that hold codes, and those that hold numbers.
    pub fn keys(self, codes: &[[u16; 2]], numbers: &[(u16, f64)]) -> Self {
        let mut entries: Vec<[u16; 4]> = codes.iter().map(|&[key, code]| [key, 0, 1, code]).collect();
        entries.extend(numbers.iter().zip(0..).map(|(&(key, _), index)| [key, 34736, 1, index]));
        entries.sort();
        entries.insert(0, [1, 1, 0, entries.len() as u16]);
        self.tag(34735, Field::Shorts(entries.concat()))
            .tag(34736, Field::Doubles(numbers.iter().map(|it| it.1).collect()))
    }

    /// Georeferences the image by its centre and by the steps to the next column and the next row.
    pub fn placed(self, middle: [f64; 2], [[a, e], [b, f]]: [[f64; 2]; 2]) -> Self {
        let [columns, rows, _] = self.size.map(|count| count as f64 / 2.0);
        let [x, y] = [middle[0] - a * columns - b * rows, middle[1] - e * columns - f * rows];
        self.tag(34264, Field::Doubles(vec![a, b, 0., x, e, f, 0., y, 0., 0., 0., 0., 0., 0., 0., 1.]))
    }

    fn stored(&self, value: f64) -> Vec<u8> {
        match self.kind {
            "f16" => exr::prelude::f16::from_f64(value).to_le_bytes().into(),
            "f32" => (value as f32).to_le_bytes().into(),
            "f64" => value.to_le_bytes().into(),
            whole => (value as i64).to_le_bytes()[..whole[1..].parse::<usize>().unwrap() / 8].into(),
        }
    }

    /// Appends its blocks to the file, and returns its directory.
    fn write_blocks(&self, file: &mut Vec<u8>, big_endian: bool) -> BTreeMap<u16, Field> {
        let [width, height, count] = self.size;
        let (across, planes) = (if self.tiled { 16 } else { width }, if self.planar { count } else { 1 });
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for plane in 0..planes {
            for (top, left) in (0..height).step_by(16).flat_map(|y| (0..width).step_by(across).map(move |x| (y, x))) {
                let (down, bands) = (if self.tiled { 16 } else { 16.min(height - top) }, count / planes);
                let value = |at: usize| {
                    let (x, y) = (left + at / bands % across, top + at / bands / across);
                    self.values[(y.min(height - 1) * width + x.min(width - 1)) * count + plane + at % bands]
                };
                let values: Vec<f64> = (0..across * down * bands).map(value).collect();
                let bytes = values.iter().flat_map(|&value| ordered(self.stored(value), big_endian)).collect();
                let is_absent = values.iter().all(|&value| Some(value) == self.sparse);
                let bytes = if is_absent { Vec::new() } else { self.codec.1(bytes, [across as u32, down as u32]) };
                offsets.push(if is_absent { 0 } else { file.len() as u32 });
                lengths.push(bytes.len() as u32);
                file.extend(bytes);
            }
        }
        let (one, each) =
            (|value: usize| Field::Longs(vec![value as u32]), |value: u16| Field::Shorts(vec![value; count]));
        let short = |value: u16| Field::Shorts(vec![value]);
        let mut tags = BTreeMap::from([
            (256, one(width)),
            (257, one(height)),
            (258, each(self.kind[1..].parse().unwrap())),
            (259, short(self.codec.0)),
            (262, short(1)),
            (277, short(count as u16)),
            (284, short(1 + u16::from(self.planar))),
            (339, each(1 + "uif".find(&self.kind[..1]).unwrap() as u16)),
        ]);
        let (offsets, lengths) = (Field::Longs(offsets), Field::Longs(lengths));
        match self.tiled {
            true => tags.extend([(322, one(16)), (323, one(16)), (324, offsets), (325, lengths)]),
            false => tags.extend([(278, one(16)), (273, offsets), (279, lengths)]),
        }
        tags.extend(self.tags.clone());
        tags
    }

    pub fn bytes(&self) -> Vec<u8> {
        tiff_of(std::slice::from_ref(self), false)
    }
}

pub fn tiff_of(images: &[Image], big_endian: bool) -> Vec<u8> {
    let short = |value: u16| ordered(value.to_le_bytes().into(), big_endian);
    let long = |value: usize| ordered((value as u32).to_le_bytes().into(), big_endian);
    let mut file = [if big_endian { b"MM" } else { b"II" }.to_vec(), short(42), long(0)].concat();
    let mut link = 4;
    for image in images {
        let tags = image.write_blocks(&mut file, big_endian);
        let mut directory = short(tags.len() as u16);
        for (tag, field) in tags {
            let (kind, size, mut bytes): (u16, usize, Vec<u8>) = match field {
                Field::Text(text) => (2, 1, (text + "\0").into()),
                Field::Shorts(values) => (3, 2, values.into_iter().flat_map(short).collect()),
                Field::Longs(values) => (4, 4, values.into_iter().flat_map(|it| long(it as usize)).collect()),
                Field::Doubles(values) => {
                    (12, 8, values.iter().flat_map(|it| ordered(it.to_le_bytes().into(), big_endian)).collect())
                }
            };
            directory.extend([short(tag), short(kind), long(bytes.len() / size)].concat());
            if bytes.len() > 4 {
                let at = long(file.len());
                file.extend(std::mem::replace(&mut bytes, at));
            }
            bytes.resize(4, 0);
            directory.extend(bytes);
        }
        file.splice(link..link + 4, long(file.len()));
        file.extend(directory);
        link = file.len();
        file.extend([0; 4]);
    }
    file
}
