//! Height maps from files.

mod ascii_grid;
mod geotiff;
mod headerless;
mod openexr;

use std::path::Path;

use image::ImageFormat;

use super::HeightFile;
use super::files::Files;
use super::pictures::{self, Format, Raster};
use super::source::Source;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{AnyBands, Bands, HeightMap, Level, alpha_band};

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

/// How heights are stored, for a file that does not declare it.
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
    /// Headerless big-endian 32-bit floats.
    R32BigEndian,
}

/// Reads height maps with options, such as a channel or an encoding. [`HeightMap::open`] reads those that need none.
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
    /// The bits of an `f64`.
    nodata: Option<u64>,
}

impl HeightReader {
    /// A reader with no options set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the heights from one channel of a picture.
    pub fn channel(self, channel: Channel) -> Self {
        Self { channel: Some(channel), ..self }
    }

    /// Sets the packing of a map tile, or the sample type of a headerless file.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// The size of a headerless file. The default is a square.
    pub fn raw_size(self, width: u32, height: u32) -> Self {
        Self { raw_size: Some([width, height]), ..self }
    }

    /// Also treats this value as a hole. It is compared before any scaling: with a survey's stored number, a picture's
    /// level from 0 to 255 or 65535, or a packed tile's metres.
    pub fn nodata(self, value: f64) -> Self {
        Self { nodata: Some(value.to_bits()), ..self }
    }

    /// Reads a file as [`HeightMap::open`] does, with this reader's options.
    ///
    /// # Errors
    /// As for [`HeightMap::open`], or an option does not apply to the file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<HeightMap> {
        Ok(self.open_in(&Files::disk(), path)?.map)
    }

    /// Reads one of `files`, and also returns the assumptions made in reading it.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_in(&self, files: &Files, path: impl AsRef<Path>) -> Result<HeightFile> {
        self.decode(&Source::read(files, path.as_ref())?)
    }

    /// Reads a file that is already in memory. `name` supplies the extension, and the subject of any error. No sidecar
    /// files are read.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(&self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<HeightMap> {
        let mut source: Source = Source::in_memory(name, bytes.into());
        source.extension = super::source::extension(Path::new(name));
        Ok(self.decode(&source)?.map)
    }

    pub(super) fn decode(&self, source: &Source) -> Result<HeightFile> {
        let mut file: HeightFile = source.guarded(|| self.decode_by_format(source))?;
        if let Some(nodata) = self.nodata_value().filter(|_| !file.map.has_holes()) {
            file.notes.push(format!("no sample has the nodata value {nodata}"));
        }
        Ok(file)
    }

    fn decode_by_format(&self, source: &Source) -> Result<HeightFile> {
        let misfit = |cause: &str, remedy: &str| Err(source.error(ErrorKind::InvalidSetting, cause, remedy));
        let (format, packed) = (pictures::format_of(source), self.is_packed());
        if packed && self.channel.is_some() {
            return misfit("a packed height takes all three channels", "give --channel or --encoding, not both");
        }
        // The other formats' signatures are so short that headerless samples can match them by chance.
        let signed: bool = matches!(format, Some(Format::Ktx2 | Format::Other(ImageFormat::Png | ImageFormat::WebP)));
        if let Some(layout) = headerless::Layout::of(self.encoding, &source.extension).filter(|_| !packed) {
            match (signed, self.encoding, self.channel) {
                (false, _, None) => return layout.decode(self, source),
                (false, _, Some(_)) => return misfit("a headerless file has no channels", "leave out --channel"),
                (true, Some(_), _) => return misfit("it is a picture, not a headerless file", "leave out --encoding"),
                (true, None, _) => {}
            }
        }
        if self.raw_size.is_some() {
            return misfit("it is not read as a headerless file", "leave out --raw-size, or give --encoding r16|r32");
        }
        match format {
            Some(Format::OpenExr) => openexr::decode(self, source),
            Some(Format::Tiff) => geotiff::decode(self, source),
            None if ascii_grid::is_one(source) => match packed || self.channel.is_some() {
                true => misfit("an ASCII grid has no channels", "leave out --channel and --encoding"),
                false => ascii_grid::decode(self, source),
            },
            _ => self.heights_of(source, &pictures::decode(source)?).map(HeightFile::new),
        }
    }

    fn is_packed(&self) -> bool {
        matches!(self.encoding, Some(Encoding::TerrainRgb | Encoding::Terrarium))
    }

    fn nodata_value(&self) -> Option<f64> {
        self.nodata.map(f64::from_bits)
    }

    /// Turns the nodata value into holes. In an integer map, `white` is the stored number that reads as 1.
    fn without_nodata(&self, map: HeightMap, white: Option<f32>) -> HeightMap {
        let Some(nodata) = self.nodata_value() else { return map };
        let stored = |value: f32| white.map_or(value, |white| (value * white).round());
        map.with_holes(|_, _, value| stored(value) == nodata as f32)
    }

    /// The index of the chosen channel among `count` bands.
    fn band(&self, count: usize) -> Option<usize> {
        match self.channel? {
            Channel::Alpha => alpha_band(count),
            _ if count < 3 => Some(0),
            Channel::Luma => None,
            colour => Some(colour as usize),
        }
    }

    /// The heights of a raster whose samples are not yet scaled.
    fn heights_of(&self, source: &Source, raster: &Raster) -> Result<HeightMap> {
        Ok(self.without_nodata(self.pick(source, raster)?, raster.white().filter(|_| !self.is_packed())))
    }

    fn pick(&self, source: &Source, raster: &Raster) -> Result<HeightMap> {
        let picked: Result<HeightMap> = match raster.bands() {
            AnyBands::Bytes(bands) => self.pick_from(bands),
            AnyBands::Words(bands) => self.pick_from(bands),
            AnyBands::Floats(bands) => self.pick_from(bands),
        };
        picked.map_err(|error| source.blame(error))
    }

    /// Extracts the heights from a picture's bands.
    fn pick_from<T: Level>(&self, bands: Bands<T>) -> Result<HeightMap> {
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
        match (self.encoding, self.channel, self.band(bands.count)) {
            (Some(Encoding::TerrainRgb), ..) => unpacked(|level| level / 10.0 - 10_000.0),
            (Some(Encoding::Terrarium), ..) => unpacked(|level| level / 256.0 - 32_768.0),
            (_, None, _) => bands.grey(),
            (.., Some(band)) => bands.band(band),
            (_, Some(Channel::Luma), _) => bands.brightness(),
            _ => Err(misfit("it has no alpha channel", "choose another with --channel r|g|b")),
        }
    }
}

impl HeightMap {
    /// Reads a PNG, JPEG, TGA, BMP, WebP, PGM, DDS, KTX2, TIFF, GeoTIFF, EXR, Esri ASCII, RAW (`.raw`, `.r16`, `.r32`)
    /// or SRTM `.hgt` file.
    ///
    /// Unsigned integers read as 0 to 1. Floats, signed integers and surveys (georeferenced files) keep their values,
    /// and their missing data becomes holes. A survey is oriented with north at the top. Gamma and colour profiles are
    /// ignored.
    ///
    /// # Errors
    /// The file is missing, is damaged or exceeds the [`limits`](crate::limits), or it needs a [`HeightReader`] option,
    /// as a coloured picture does.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        HeightReader::new().open(path)
    }
}
