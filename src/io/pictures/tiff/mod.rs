//! TIFF: its first image as a picture or as measurements, with its mask and its georeferencing.

mod blocks;
mod colors;
mod directories;
mod lenient;

use exr::prelude::f16;
use tiff_reader::constants::{TAG_EXTRA_SAMPLES, TAG_NEW_SUBFILE_TYPE, TAG_SAMPLE_FORMAT};
use tiff_reader::header::TiffHeader;
use tiff_reader::{ByteOrder, ColorModel, ExtraSample, Ifd, OpenOptions, RasterLayout, TiffError, TiffFile};

use self::blocks::{Block, absent_blocks, check_claims, lacks_a_length};
use self::directories::{Trimmed, trimmed};
use super::{Raster, Samples};
use crate::error::{Error, ErrorKind, Result};
use crate::io::source::Source;
use crate::io::survey::{Scaling, Survey};

// The values of the tag `SampleFormat`.
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;
/// A value of the tag `PhotometricInterpretation`.
const WHITE_IS_ZERO: u16 = 0;
/// A value of the tag `Compression`.
const LERC: u16 = 34887;
/// The `NewSubfileType` of the mask of a full-size image.
const MASK: u32 = 4;

pub(in crate::io) struct Tiff<'a> {
    source: &'a Source,
    file: TiffFile,
    /// The layout of the stored samples.
    layout: RasterLayout,
    /// `None` for an ordinary picture.
    pub survey: Option<Survey>,
    /// The file is truncated, so its later images and any mask are lost.
    pub is_cut: bool,
}

impl<'a> Tiff<'a> {
    pub fn open(source: &'a Source) -> Result<Self> {
        let failed = |error: TiffError| failure(source, error);
        let options: OpenOptions =
            OpenOptions { block_cache_bytes: 0, decode_output_bytes: usize::MAX, ..OpenOptions::default() };
        let parse = |bytes: Vec<u8>| TiffFile::from_bytes_with_options(bytes, options).map_err(failed);
        let header: TiffHeader = TiffHeader::parse(&source.bytes).map_err(failed)?;
        let Trimmed { bytes, is_cut } = trimmed(&source.bytes, &header, None);
        let mut file: TiffFile = parse(bytes)?;
        let image: &Ifd = file.ifd(0).map_err(failed)?;
        check_claims(source, image)?;
        let is_half: bool = image.bits_per_sample().is_ok_and(|bits| bits.first() == Some(&16))
            && image.sample_format().is_ok_and(|formats| formats.first() == Some(&FLOAT));
        // Half floats are read as unsigned, since the crate's feature for them needs a version of `half` that conflicts
        // with `wgpu`.
        if is_half {
            file = parse(trimmed(&source.bytes, &header, Some(TAG_SAMPLE_FORMAT)).bytes)?;
        }
        let image: &Ifd = file.ifd(0).map_err(failed)?;
        let mut layout: RasterLayout = image.raster_layout().map_err(failed)?;
        if is_half {
            layout.sample_format = FLOAT;
        }
        let survey: Option<Survey> = Survey::of_tiff(source, image)?;
        Ok(Self { source, file, layout, survey, is_cut })
    }

    fn image(&self) -> &Ifd {
        &self.file.ifds()[0]
    }

    /// A function from a raster's band count to its alpha band. Other extra bands are data, such as infrared.
    pub fn alpha(&self) -> impl Fn(usize) -> Option<usize> + use<> {
        let extras: Vec<ExtraSample> = self.image().extra_samples().unwrap_or_default();
        let is_alpha = |it: &ExtraSample| matches!(it, ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha);
        // Old programs write RGBA without an `ExtraSamples` tag.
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

    /// The first image's samples, as one of `tiff-reader`'s methods gives them.
    fn read(&self, method: fn(&TiffFile, usize) -> Result<Vec<u8>, TiffError>) -> Result<Vec<u8>> {
        if lacks_a_length(self.image()) {
            return Err(self.source.damaged("a strip or tile has no length"));
        }
        let mut bytes: Vec<u8> = method(&self.file, 0).map_err(|error| failure(self.source, error))?;
        // GDAL puts samples in the file's byte order before LERC compresses them, and the crate does not undo that.
        if self.image().compression() == LERC && self.file.byte_order() == ByteOrder::BigEndian {
            bytes.chunks_exact_mut(self.layout.bytes_per_sample).for_each(<[u8]>::reverse);
        }
        Ok(bytes)
    }

    /// Whether the samples are levels of up to 16 bits, which [`picture`](Self::picture) reads.
    pub fn has_levels(&self) -> bool {
        self.layout.sample_format == UNSIGNED && self.layout.bits_per_sample <= 16
    }

    /// The image's grey levels or colours.
    pub fn picture(self) -> Result<Raster> {
        if let Ok(ColorModel::CieLab { .. }) = self.image().color_model() {
            return Err(self.source.error(ErrorKind::Unsupported, "its colours are CIELab", "save it as grey or RGB"));
        }
        let layout: RasterLayout = self.image().decoded_raster_layout().map_err(|error| failure(self.source, error))?;
        let bytes: Vec<u8> = match self.read(TiffFile::read_decoded_image_bytes) {
            Ok(bytes) => bytes,
            Err(error) => return lenient::picture(self.source, self.image(), &self.layout).ok_or(error),
        };
        drop(self.file);
        Ok(raster(&layout, Samples::from_bytes(bytes, layout.bytes_per_sample)))
    }

    /// The stored numbers. A survey's are scaled by their bands' metadata, and its photometric interpretation is
    /// ignored. `nodata` marks more holes.
    pub fn measurements(self, nodata: Option<f64>) -> Result<Raster> {
        let RasterLayout { samples_per_pixel: count, sample_format, bits_per_sample, bytes_per_sample, .. } =
            self.layout;
        let is_inverted: bool =
            sample_format != SIGNED && self.image().photometric_interpretation() == Some(WHITE_IS_ZERO);
        let alpha: Option<usize> = self.alpha()(count);
        let scaling = |band: usize| match &self.survey {
            Some(_) if alpha == Some(band) => Scaling::default(),
            Some(survey) => survey.scaling(band).with_nodata(nodata),
            None => {
                let white: f64 = if sample_format == UNSIGNED { f64::from(bits_per_sample).exp2() - 1.0 } else { 1.0 };
                let (scale, offset) = if is_inverted && band == 0 { (-1.0, 1.0) } else { (1.0, 0.0) };
                Scaling::new(scale / white, offset, nodata)
            }
        };
        let mut bands: Vec<Scaling> = (0..count).map(scaling).collect();
        if sample_format == FLOAT {
            let stored = |value: f64| if bytes_per_sample == 2 { f16::from_f64(value).into() } else { value };
            bands.iter_mut().for_each(|band| band.compare_as_floats(stored));
        }
        let read_leniently = |error: Error| lenient::stored_bytes(self.source, self.image(), &self.layout).ok_or(error);
        let bytes: Vec<u8> = self.read(TiffFile::read_image_bytes).or_else(read_leniently)?;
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

fn raster(layout: &RasterLayout, samples: Samples) -> Raster {
    Raster { width: layout.width as u32, height: layout.height as u32, count: layout.samples_per_pixel, samples }
}

fn scaled<const N: usize>(bytes: &[u8], bands: &[Scaling], read: impl Fn([u8; N]) -> f64) -> Vec<f32> {
    let mut values: Vec<f32> = Vec::with_capacity(bytes.len() / N);
    values.extend(bytes.as_chunks().0.iter().zip(bands.iter().cycle()).map(|(&it, band)| band.apply(read(it))));
    values
}
