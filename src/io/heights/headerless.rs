//! Headerless files, which hold only samples: RAW and SRTM.

use std::path::Path;

use super::{Encoding, HeightReader};
use crate::error::{ErrorKind, Result};
use crate::height::{HeightMap, Level, check_size};
use crate::io::HeightFile;
use crate::io::source::Source;
use crate::io::survey::Body;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Bytes,
    LittleWords,
    BigWords,
    LittleFloats,
    BigFloats,
    /// Signed big-endian metres, north row first. A tile spans one degree from its first sample to its last.
    Srtm,
}

const SRTM_VOID: i16 = i16::MIN;
/// A file has the wrong byte order if it is this many times rougher in the expected order than in the other.
const PLAINLY_ROUGHER: f64 = 16.0;
/// The byte order test reads about the first number of samples. With fewer than the second it is inconclusive.
const JUDGED_SAMPLES: [usize; 2] = [1 << 18, 64];

impl Layout {
    pub fn of(encoding: Option<Encoding>, extension: &str) -> Option<Self> {
        match (encoding, extension) {
            (Some(Encoding::R8), _) | (None, "r8") => Some(Self::Bytes),
            (Some(Encoding::R16), _) | (None, "raw" | "r16") => Some(Self::LittleWords),
            (Some(Encoding::R16BigEndian), _) => Some(Self::BigWords),
            (Some(Encoding::R32), _) | (None, "r32") => Some(Self::LittleFloats),
            (Some(Encoding::R32BigEndian), _) => Some(Self::BigFloats),
            (None, "hgt") => Some(Self::Srtm),
            _ => None,
        }
    }

    fn sample_bytes(self) -> u64 {
        match self {
            Self::Bytes => 1,
            Self::LittleFloats | Self::BigFloats => 4,
            _ => 2,
        }
    }

    /// The size given or else a square, if the file is exactly that long.
    fn fit(self, length: u64, given: Option<[u32; 2]>) -> Option<[u32; 2]> {
        let samples: u64 = length / self.sample_bytes();
        // Beyond 50° of latitude, a tile of one arc second has half as many columns.
        let narrow: bool = self == Self::Srtm && samples == 1801 * 3601;
        let [width, height] = given.unwrap_or(if narrow { [1801, 3601] } else { [samples.isqrt() as u32; 2] });
        let needed: Option<u64> = (u64::from(width) * u64::from(height)).checked_mul(self.sample_bytes());
        (needed == Some(length)).then_some([width, height])
    }

    pub fn decode(self, reader: &HeightReader, source: &Source) -> Result<HeightFile> {
        let (length, given) = (source.bytes.len() as u64, reader.raw_size);
        let Some([width, height]) = self.fit(length, given) else {
            let shape: String = given.map_or("a square of".into(), |[width, height]| format!("{width}x{height}"));
            let cause: String = format!("its {length} bytes are not {shape} {}-bit samples", self.sample_bytes() * 8);
            let others: [(Self, &str); 3] =
                [(Self::LittleWords, "r16"), (Self::LittleFloats, "r32"), (Self::Bytes, "r8")];
            let remedy: String = match others.into_iter().find(|(other, _)| other.fit(length, given).is_some()) {
                _ if self == Self::Srtm => "download the tile again, and unzip it".into(),
                Some((_, name)) => format!("they would fit --encoding {name}, or give the size with --raw-size WxH"),
                None => "give the size with --raw-size WxH, or export the file again if it is cut short".into(),
            };
            return Err(source.error(ErrorKind::Ambiguous, cause, remedy));
        };
        check_size(&source.name, width, height, None)?;
        let mut warnings: Vec<String> = Vec::new();
        if self.is_smoother_swapped(&source.bytes, width as usize) {
            let cause: &str = "it is noise in this byte order, and smooth in the other";
            let (this, other) = match self {
                Self::LittleWords => ("r16", "r16be"),
                Self::BigWords => ("r16be", "r16"),
                Self::LittleFloats => ("r32", "r32be"),
                Self::BigFloats => ("r32be", "r32"),
                _ => return Err(source.error(ErrorKind::Corrupt, cause, "export it again, big-endian as SRTM is")),
            };
            if reader.encoding.is_none() {
                let remedy: String = format!("give --encoding {other}, or --encoding {this} if it really is noise");
                return Err(source.error(ErrorKind::Ambiguous, cause, remedy));
            }
            warnings.push(format!("{cause}; --encoding {other} may be meant"));
        }
        let (words, floats) = (source.bytes.as_chunks().0.iter().copied(), source.bytes.as_chunks().0.iter().copied());
        let (map, white): (HeightMap, Option<f32>) = match self {
            Self::Bytes => (HeightMap::from_u8(width, height, &source.bytes)?, u8::WHITE),
            Self::LittleWords => (u16::map(width, height, words.map(u16::from_le_bytes))?, u16::WHITE),
            Self::BigWords => (u16::map(width, height, words.map(u16::from_be_bytes))?, u16::WHITE),
            Self::LittleFloats => (f32::map(width, height, floats.map(f32::from_le_bytes))?, None),
            Self::BigFloats => (f32::map(width, height, floats.map(f32::from_be_bytes))?, None),
            Self::Srtm => {
                let metres = words.map(i16::from_be_bytes).map(|m| if m == SRTM_VOID { f32::NAN } else { m.into() });
                let latitude: f64 = middle_latitude(&source.name).unwrap_or_else(|| {
                    warnings.push("its name is not like N40W074, so it is assumed to lie on the equator".into());
                    0.0
                });
                let [east, north] = Body::EARTH.radian(latitude.to_radians()).to_array().map(f64::to_radians);
                let cells = |samples: u32| f64::from((samples - 1).max(1));
                (f32::map(width, height, metres)?.with_cell_size([east / cells(width), north / cells(height)]), None)
            }
        };
        Ok(HeightFile { warnings, ..HeightFile::new(reader.without_nodata(map, white)) })
    }

    fn is_smoother_swapped(self, bytes: &[u8], width: usize) -> bool {
        let (little, big): (f64, f64) = match self {
            Self::Bytes => return false,
            Self::LittleWords | Self::BigWords => roughness(bytes, width, |it| u16::from_le_bytes(it).into()),
            Self::LittleFloats | Self::BigFloats => roughness(bytes, width, |it| f32::from_le_bytes(it).into()),
            Self::Srtm => roughness(bytes, width, |it| match i16::from_le_bytes(it) {
                // A void, either way round.
                value if value == SRTM_VOID || value == SRTM_VOID.swap_bytes() => f64::NAN,
                value => value.into(),
            }),
        };
        let is_little: bool = matches!(self, Self::LittleWords | Self::LittleFloats);
        if is_little { little > PLAINLY_ROUGHER * big } else { big > PLAINLY_ROUGHER * little }
    }
}

/// The mean squared difference along rows, divided by the samples' variance: first as `read` decodes them, then with
/// their bytes reversed. It is 2 for noise, and NaN if inconclusive. The scale cancels, so 8-bit levels give the same
/// result in either byte.
fn roughness<const N: usize>(bytes: &[u8], width: usize, read: impl Fn([u8; N]) -> f64) -> (f64, f64) {
    let (samples, [most, fewest]) = (bytes.as_chunks::<N>().0, JUDGED_SAMPLES);
    let measure = |reversed: bool| -> f64 {
        let value = |sample: [u8; N]| read(std::array::from_fn(|at| sample[if reversed { N - 1 - at } else { at }]));
        let rows = samples.chunks_exact(width).step_by(samples.len().div_ceil(most));
        let pairs = rows.flat_map(|row| row.windows(2)).map(|pair| [value(pair[0]), value(pair[1])]);
        let pairs: Vec<[f64; 2]> = pairs.filter(|pair| pair.iter().all(|value| value.is_finite())).collect();
        let mean: f64 = pairs.as_flattened().iter().sum::<f64>() / (2 * pairs.len()) as f64;
        let variance: f64 = pairs.as_flattened().iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 2.0;
        let steps: f64 = pairs.iter().map(|[a, b]| (a - b).powi(2)).sum();
        if pairs.len() < fewest || steps == 0.0 { f64::NAN } else { steps / variance }
    };
    (measure(false), measure(true))
}

/// A tile is named after its south-west corner, as in `N40W074.hgt`.
fn middle_latitude(path: &str) -> Option<f64> {
    let name: String = Path::new(path).file_name()?.to_str()?.to_ascii_uppercase();
    name.as_bytes().windows(4).find_map(|part| match *part {
        [side @ (b'N' | b'S'), tens @ b'0'..=b'8', ones @ b'0'..=b'9', b'E' | b'W'] => {
            let degrees: f64 = f64::from((tens - b'0') * 10 + (ones - b'0'));
            Some(if side == b'N' { degrees } else { -degrees } + 0.5)
        }
        _ => None,
    })
}
