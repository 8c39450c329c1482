//! Height maps from files.

mod geotiff;
mod headerless;
mod openexr;

use std::path::Path;

use image::ImageFormat;

use super::picture;
use super::source::Source;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{AnyBands, Bands, HeightMap, Level};

/// The channel of a picture that holds its heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Channel {
    /// Red, or grey.
    Red,
    /// Green, or grey.
    Green,
    /// Blue, or grey.
    Blue,
    /// Alpha.
    Alpha,
    /// The brightness of a coloured picture, or grey.
    Luma,
}

/// How heights are stored, where the file itself does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Mapbox tiles: `(R × 65536 + G × 256 + B) / 10 − 10000` metres. A transparent pixel is a hole.
    TerrainRgb,
    /// Mapzen tiles: `R × 256 + G + B / 256 − 32768` metres. A transparent pixel is a hole.
    Terrarium,
    /// Headerless bytes, read as 0 to 1.
    R8,
    /// Headerless little-endian 16-bit integers, read as 0 to 1. The default for `.raw` and `.r16`.
    R16,
    /// Headerless big-endian 16-bit integers, read as 0 to 1.
    R16BigEndian,
    /// Headerless little-endian 32-bit floats. The default for `.r32`.
    R32,
}

/// Reads height maps that need a choice made. [`HeightMap::open`] reads the rest.
///
/// ```no_run
/// use basrelief::io::{Encoding, HeightReader};
///
/// let fuji = HeightReader::new().encoding(Encoding::TerrainRgb).open("fuji.png")?;
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct HeightReader {
    channel: Option<Channel>,
    encoding: Option<Encoding>,
    raw_size: Option<[u32; 2]>,
}

impl HeightReader {
    /// A reader that makes no choice.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the heights from one channel of a picture.
    pub fn channel(self, channel: Channel) -> Self {
        Self { channel: Some(channel), ..self }
    }

    /// Names the packing of a map tile, or the type of sample in a headerless file.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// The size of a headerless file. The default is a square.
    pub fn raw_size(self, width: u32, height: u32) -> Self {
        Self { raw_size: Some([width, height]), ..self }
    }

    /// Reads a file as [`HeightMap::open`] does, with the choices made here.
    ///
    /// # Errors
    /// As for [`HeightMap::open`], or a choice does not fit the file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<HeightMap> {
        self.decode(&Source::read(path.as_ref())?)
    }

    /// Reads a file that is already in memory. `name` gives it an extension, and a subject to failures.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(&self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<HeightMap> {
        let extension: String = super::source::extension(Path::new(name));
        self.decode(&Source { name: name.to_owned(), extension, bytes: bytes.into() })
    }

    pub(super) fn decode(&self, source: &Source) -> Result<HeightMap> {
        let misfit = |cause: &str, remedy: &str| Err(source.error(ErrorKind::InvalidSetting, cause, remedy));
        let format: Option<ImageFormat> = picture::format_of(source);
        let packed: bool = matches!(self.encoding, Some(Encoding::TerrainRgb | Encoding::Terrarium));
        if packed && self.channel.is_some() {
            return misfit("a packed height takes all three channels", "give --channel or --encoding, not both");
        }
        // The other signatures are so short that headerless samples can spell them.
        let signed: bool = matches!(format, Some(ImageFormat::Png | ImageFormat::WebP));
        if let Some(layout) = headerless::Layout::of(self.encoding, &source.extension).filter(|_| !packed) {
            match (signed, self.encoding, self.channel) {
                (false, _, None) => return layout.decode(source, self.raw_size),
                (false, _, Some(_)) => return misfit("a headerless file has no channels", "leave out --channel"),
                (true, Some(_), _) => return misfit("it is a picture, not a headerless file", "leave out --encoding"),
                (true, None, _) => {}
            }
        }
        if self.raw_size.is_some() {
            return misfit("it is not read as a headerless file", "leave out --raw-size, or give --encoding r16|r32");
        }
        match format {
            Some(ImageFormat::OpenExr) => return openexr::decode(self, source),
            Some(ImageFormat::Tiff) => {
                if let Some(map) = geotiff::decode(self, source)? {
                    return Ok(map);
                }
            }
            _ => {}
        }
        match AnyBands::of(&picture::decode(source)?).map_err(|error| source.blame(error))? {
            AnyBands::Bytes(bands) => self.pick(source, bands),
            AnyBands::Words(bands) => self.pick(source, bands),
            AnyBands::Floats(bands) => self.pick(source, bands),
        }
    }

    /// Takes the heights out of a picture's bands.
    fn pick<T: Level>(&self, source: &Source, bands: Bands<T>) -> Result<HeightMap> {
        let misfit = |cause: &str, remedy: &str| Error::new(ErrorKind::InvalidSetting, "", cause, remedy);
        let unpacked = |metres: fn(f64) -> f64| {
            if T::WHITE != Some(255.0) || bands.count < 3 {
                return Err(misfit("packed heights need 8-bit RGB, which it is not", "leave out --encoding"));
            }
            let height = |pixel: &[T]| -> f32 {
                let level: f64 = pixel[..3].iter().fold(0.0, |sum, &byte| sum * 256.0 + f64::from(byte.into()));
                if pixel.get(3).is_some_and(|&alpha| alpha.into() == 0.0) { f32::NAN } else { metres(level) as f32 }
            };
            f32::map(bands.width, bands.height, bands.pixels().map(height))
        };
        let picked: Result<HeightMap> = match (self.encoding, self.channel) {
            (Some(Encoding::TerrainRgb), _) => unpacked(|level| level / 10.0 - 10_000.0),
            (Some(Encoding::Terrarium), _) => unpacked(|level| level / 256.0 - 32_768.0),
            (_, None) => bands.grey(),
            (_, Some(Channel::Alpha)) => match bands.alpha() {
                Some(alpha) => bands.band(alpha),
                None => Err(misfit("it has no alpha channel", "choose another with --channel r|g|b")),
            },
            (_, Some(Channel::Luma)) if bands.count >= 3 => bands.brightness(),
            (_, Some(colour)) => bands.band(if bands.count < 3 { 0 } else { colour as usize }),
        };
        picked.map_err(|error| source.blame(error))
    }
}

impl HeightMap {
    /// Reads a PNG, JPEG, TGA, BMP, WebP, PGM, TIFF, GeoTIFF, EXR, RAW (`.raw`, `.r16`, `.r32`) or SRTM `.hgt` file.
    ///
    /// Unsigned integers read as 0 to 1. Floats, signed integers, GeoTIFF and SRTM keep their values, and their missing
    /// data becomes holes. Gamma and colour profiles are ignored.
    ///
    /// # Errors
    /// The file is missing, damaged or past the [`limits`](crate::limits), or it needs a choice made with a
    /// [`HeightReader`], as a coloured picture does.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        HeightReader::new().open(path)
    }
}

/// Metres in a degree of longitude and of latitude on the WGS 84 ellipsoid.
fn metres_per_degree(latitude: f64) -> [f64; 2] {
    const RADIUS: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
    let (sin, cos) = latitude.to_radians().sin_cos();
    let shrink: f64 = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    [RADIUS * cos / shrink.sqrt(), RADIUS * (1.0 - ECCENTRICITY_SQUARED) / shrink.powf(1.5)].map(f64::to_radians)
}
