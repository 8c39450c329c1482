//! TIFF: its first image as a picture or as measurements, with its mask and what it says of the ground.

use exr::prelude::f16;
use tiff_reader::constants::{TAG_EXTRA_SAMPLES, TAG_NEW_SUBFILE_TYPE, TAG_SAMPLE_FORMAT};
use tiff_reader::{ByteOrder, ColorModel, ExtraSample, Ifd, OpenOptions, RasterLayout, TiffError, TiffFile};

use super::{Raster, Samples};
use crate::error::{Error, ErrorKind, Result};
use crate::height::ColorMap;
use crate::io::source::Source;
use crate::io::survey::{Scaling, Survey};

// The values of the tag `SampleFormat`.
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;
/// A value of the tag `Compression`.
const LERC: u16 = 34887;
/// The `NewSubfileType` of the mask of a full-size image.
const MASK: u32 = 4;
/// A tile may be this many bytes larger than its whole image.
const TILE_OVERHANG: u64 = 1 << 28;

pub(in crate::io) struct Tiff<'a> {
    source: &'a Source,
    file: TiffFile,
    /// Of the samples as they are stored.
    layout: RasterLayout,
    /// `None` for a mere picture.
    pub survey: Option<Survey>,
}

impl<'a> Tiff<'a> {
    pub fn open(source: &'a Source) -> Result<Self> {
        let failed = |error: TiffError| failure(source, error);
        let options: OpenOptions =
            OpenOptions { block_cache_bytes: 0, decode_output_bytes: usize::MAX, ..OpenOptions::default() };
        let parse = |bytes: Vec<u8>| TiffFile::from_bytes_with_options(bytes, options).map_err(failed);
        let mut file: TiffFile = parse(source.bytes.clone())?;
        let image: &Ifd = file.ifd(0).map_err(failed)?;
        check_claims(source, image)?;
        let is_half: bool = image.bits_per_sample().is_ok_and(|bits| bits.first() == Some(&16))
            && image.sample_format().is_ok_and(|formats| formats.first() == Some(&FLOAT));
        if is_half {
            file = parse(without_sample_format(&file, source.bytes.clone()))?;
        }
        let image: &Ifd = file.ifd(0).map_err(failed)?;
        let mut layout: RasterLayout = image.raster_layout().map_err(failed)?;
        if is_half {
            layout.sample_format = FLOAT;
        }
        let survey: Option<Survey> = Survey::of_tiff(source, image)?;
        Ok(Self { source, file, layout, survey })
    }

    fn image(&self) -> &Ifd {
        &self.file.ifds()[0]
    }

    /// The band that is alpha, in a raster of this image with `count` bands. Other extra bands are data, such as infrared.
    pub fn alpha(&self) -> impl Fn(usize) -> Option<usize> + use<> {
        let extras: Vec<ExtraSample> = self.image().extra_samples().unwrap_or_default();
        let is_alpha = |it: &ExtraSample| matches!(it, ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha);
        // Old programs write RGBA without a word on the fourth band.
        let is_implied: bool = self.image().tag(TAG_EXTRA_SAMPLES).is_none()
            && matches!(self.image().color_model(), Ok(ColorModel::Rgb { extra_samples }) if extra_samples.len() == 1);
        let from_end: Option<usize> = extras.iter().position(is_alpha).map(|at| extras.len() - at);
        move |count: usize| count.checked_sub(from_end.or(is_implied.then_some(1))?)
    }

    /// A byte for each pixel, 0 where GDAL's mask hides it. The mask is a later image, or a `.msk` file.
    pub fn mask(&self) -> Result<Option<Vec<u8>>> {
        let kind = |image: &Ifd| image.tag(TAG_NEW_SUBFILE_TYPE)?.value.as_u32();
        if let Some(mask) = self.file.ifds()[1..].iter().find(|image| kind(image) == Some(MASK)) {
            return self.read_mask(self, mask).map(Some);
        }
        let Some(beside) = self.source.beside_with_suffix("msk")? else { return Ok(None) };
        let other: Tiff<'_> = Tiff::open(&beside)?;
        self.read_mask(&other, other.image()).map(Some)
    }

    fn read_mask(&self, holder: &Tiff<'_>, mask: &Ifd) -> Result<Vec<u8>> {
        let failed = |error: TiffError| failure(holder.source, error);
        let RasterLayout { width, height, bytes_per_sample, .. } = mask.raster_layout().map_err(failed)?;
        if (width, height, bytes_per_sample) != (self.layout.width, self.layout.height, 1) {
            return Err(holder.source.damaged("the mask does not fit the image"));
        }
        check_claims(holder.source, mask)?;
        holder.file.read_band_bytes_from_ifd(mask, 0).map_err(failed)
    }

    /// GDAL puts samples in the file's byte order before LERC packs them, and `tiff-reader` does not undo that.
    fn unswapped(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        if self.image().compression() == LERC && self.file.byte_order() == ByteOrder::BigEndian {
            bytes.chunks_exact_mut(self.layout.bytes_per_sample).for_each(<[u8]>::reverse);
        }
        bytes
    }

    /// Whether the samples are levels of up to 16 bits, which [`picture`](Self::picture) reads.
    pub fn has_levels(&self) -> bool {
        self.layout.sample_format == UNSIGNED && self.layout.bits_per_sample <= 16
    }

    /// The grey or the colours that it shows.
    pub fn picture(self) -> Result<Raster> {
        let failed = |error: TiffError| failure(self.source, error);
        let layout: RasterLayout = self.image().decoded_raster_layout().map_err(failed)?;
        let bytes: Vec<u8> = self.unswapped(self.file.read_decoded_image_bytes(0).map_err(failed)?);
        drop(self.file);
        Ok(raster(&layout, Samples::from_bytes(bytes, layout.bytes_per_sample)))
    }

    /// The stored numbers, each scaled as its band says, whatever it asks to be shown as. `nodata` marks more holes.
    pub fn measurements(self, nodata: Option<f64>) -> Result<Raster> {
        let RasterLayout { samples_per_pixel: count, sample_format, bytes_per_sample, .. } = self.layout;
        let alpha: Option<usize> = self.alpha()(count);
        let scaling = |band: usize| match &self.survey {
            Some(_) if alpha == Some(band) => Scaling::default(),
            Some(survey) => survey.scaling(band).with_nodata(nodata),
            None if sample_format == UNSIGNED => Scaling::share_of(self.layout.bits_per_sample).with_nodata(nodata),
            None => Scaling::default().with_nodata(nodata),
        };
        let mut bands: Vec<Scaling> = (0..count).map(scaling).collect();
        if sample_format == FLOAT {
            let stored = |value: f64| if bytes_per_sample == 2 { f16::from_f64(value).into() } else { value };
            bands.iter_mut().for_each(|band| band.compare_as_floats(stored));
        }
        let bytes: Vec<u8> =
            self.unswapped(self.file.read_image_bytes(0).map_err(|error| failure(self.source, error))?);
        let absent: Vec<Block> = absent_blocks(self.image(), &self.layout);
        drop(self.file);

        let mut values: Vec<f32> = match (sample_format, bytes_per_sample) {
            (UNSIGNED, 1) => scaled(&bytes, &bands, |it| u8::from_ne_bytes(it).into()),
            (UNSIGNED, 2) => scaled(&bytes, &bands, |it| u16::from_ne_bytes(it).into()),
            (UNSIGNED, 4) => scaled(&bytes, &bands, |it| u32::from_ne_bytes(it).into()),
            (UNSIGNED, _) => scaled(&bytes, &bands, |it| u64::from_ne_bytes(it) as f64),
            (SIGNED, 1) => scaled(&bytes, &bands, |it| i8::from_ne_bytes(it).into()),
            (SIGNED, 2) => scaled(&bytes, &bands, |it| i16::from_ne_bytes(it).into()),
            (SIGNED, 4) => scaled(&bytes, &bands, |it| i32::from_ne_bytes(it).into()),
            (SIGNED, _) => scaled(&bytes, &bands, |it| i64::from_ne_bytes(it) as f64),
            (_, 2) => scaled(&bytes, &bands, |it| f16::from_ne_bytes(it).into()),
            (_, 4) => scaled(&bytes, &bands, |it| f32::from_ne_bytes(it).into()),
            (_, _) => scaled(&bytes, &bands, f64::from_ne_bytes),
        };
        // GDAL leaves out a block that is all nodata, or all zeros in a file without such a value.
        let has_nodata = |band: &usize| self.survey.as_ref().is_some_and(|survey| survey.nodata(*band).is_some());
        for Block { columns, rows, bands } in absent {
            for band in bands.filter(has_nodata) {
                let pixels = rows.clone().flat_map(|row| columns.clone().map(move |it| row * self.layout.width + it));
                pixels.for_each(|pixel| values[pixel * count + band] = f32::NAN);
            }
        }
        Ok(raster(&self.layout, Samples::Floats(values)))
    }

    /// What is missing or masked is transparent.
    pub fn colors(mut self) -> Result<ColorMap> {
        let (source, survey, mask, alpha) = (self.source, self.survey.take(), self.mask()?, self.alpha());
        if self.layout.sample_format == SIGNED {
            let remedy: &str = "scale it to 8 bits, as with `gdal_translate -ot Byte -scale`";
            return Err(source.error(
                ErrorKind::Unsupported,
                "its samples are signed numbers, and not colours",
                remedy,
            ));
        }
        let stored_count: usize = self.layout.samples_per_pixel;
        let raster: Raster = if self.has_levels() { self.picture() } else { self.measurements(None) }?;
        let mut pixels: Vec<[u8; 4]> = raster.color_pixels(alpha(raster.count));
        // A palette's nodata is an index, which its colours no longer tell.
        let nodata: Option<f64> = survey.as_ref().and_then(|it| it.nodata(0)).filter(|_| raster.count == stored_count);
        let colors: usize = if raster.count < 3 { 1 } else { 3 };
        for (pixel, color) in pixels.iter_mut().enumerate() {
            let is_missing = |nodata: f64| (0..colors).all(|band| raster.at(pixel, band) == nodata as f32);
            if nodata.is_some_and(is_missing) || mask.as_ref().is_some_and(|mask| mask[pixel] == 0) {
                color[3] = 0;
            }
        }
        let map: ColorMap = ColorMap::from_rgba8(raster.width, raster.height, pixels.into_flattened())?;
        survey.iter().try_fold(map, |map, survey| survey.place_colors(map)).map_err(|error| source.blame(error))
    }
}

fn failure(source: &Source, error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedCompression(_) => {
            source.error(ErrorKind::Unsupported, error, "save it with LZW, Deflate, ZSTD or no compression")
        }
        TiffError::UnsupportedBitsPerSample(_) | TiffError::UnsupportedSampleFormat(_) => {
            source.error(ErrorKind::Unsupported, error, "save it as 16-bit integers or 32-bit floats")
        }
        other => source.damaged(other),
    }
}

/// Refuses an image, or a tile of it, that is too large.
fn check_claims(source: &Source, image: &Ifd) -> Result<()> {
    let bits: u16 = image.bits_per_sample().ok().and_then(|bits| bits.first().copied()).unwrap_or(1);
    let each: u64 = u64::from(image.samples_per_pixel()) * u64::from(bits.div_ceil(8));
    let bytes = |width: u32, height: u32| (u64::from(width) * u64::from(height)).saturating_mul(each);
    let whole: u64 = bytes(image.width(), image.height());
    source.check_claim(image.width(), image.height(), whole)?;
    match image.tile_width().zip(image.tile_height()) {
        Some((width, height)) if bytes(width, height).saturating_sub(whole) > TILE_OVERHANG => {
            Err(source.damaged(format!("its tiles of {width}x{height} are far larger than the image")))
        }
        _ => Ok(()),
    }
}

/// The file with its first image's samples declared as unsigned, which is the default. That is how 16-bit floats get
/// through `tiff-reader`, whose feature for them needs a version of `half` that `wgpu` rules out.
fn without_sample_format(file: &TiffFile, mut bytes: Vec<u8>) -> Vec<u8> {
    // A directory is a count and then entries, each of which begins with its tag.
    let (count_size, entry_size) = if file.is_bigtiff() { (8, 20) } else { (2, 12) };
    let is_little: bool = file.byte_order() == ByteOrder::LittleEndian;
    let tag: [u8; 2] = if is_little { TAG_SAMPLE_FORMAT.to_le_bytes() } else { TAG_SAMPLE_FORMAT.to_be_bytes() };
    let mut entries = bytes[file.ifds()[0].offset() as usize + count_size..].chunks_exact_mut(entry_size);
    entries.find(|entry| entry[..2] == tag).into_iter().for_each(|entry| entry[..2].fill(u8::MAX));
    bytes
}

fn raster(layout: &RasterLayout, samples: Samples) -> Raster {
    Raster { width: layout.width as u32, height: layout.height as u32, count: layout.samples_per_pixel, samples }
}

fn scaled<const N: usize>(bytes: &[u8], bands: &[Scaling], read: impl Fn([u8; N]) -> f64) -> Vec<f32> {
    let mut values: Vec<f32> = Vec::with_capacity(bytes.len() / N);
    values.extend(bytes.as_chunks().0.iter().zip(bands.iter().cycle()).map(|(&it, band)| band.apply(read(it))));
    values
}

/// A strip or a tile.
struct Block {
    columns: std::ops::Range<usize>,
    rows: std::ops::Range<usize>,
    bands: std::ops::Range<usize>,
}

/// The blocks that a sparse file leaves out. Call it once the image is decoded, which checks their number.
fn absent_blocks(image: &Ifd, layout: &RasterLayout) -> Vec<Block> {
    let (size, offsets, lengths) = match image.tile_width().zip(image.tile_height()) {
        Some((width, height)) => ([width, height], image.tile_offsets(), image.tile_byte_counts()),
        None => ([image.width(), image.rows_per_strip()], image.strip_offsets(), image.strip_byte_counts()),
    };
    let [width, height] = size.map(|side| side.max(1) as usize);
    let (across, down) = (layout.width.div_ceil(width), layout.height.div_ceil(height));
    let block = |index: usize| -> Block {
        let (column, row, plane) = (index % across * width, index / across % down * height, index / across / down);
        Block {
            columns: column..layout.width.min(column + width),
            rows: row..layout.height.min(row + height),
            bands: if layout.planar_configuration == 1 { 0..layout.samples_per_pixel } else { plane..plane + 1 },
        }
    };
    let places = offsets.into_iter().flatten().zip(lengths.into_iter().flatten()).enumerate();
    places.filter(|(_, (offset, length))| *offset == 0 || *length == 0).map(|(index, _)| block(index)).collect()
}
