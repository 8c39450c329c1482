//! GDAL's additions to a raster: two TIFF tags, and sidecar files.

use glam::{DAffine2, DVec2};
use roxmltree::Document;
use tiff_reader::Ifd;

use super::{Band, Survey};
use crate::error::Result;
use crate::io::source::{Source, text_of};
use crate::limits;

const METADATA: u16 = 42112;
const NODATA: u16 = 42113;

/// A number, with a decimal point or comma, or any of the ways in which programs write NaN.
pub(in crate::io) fn number(text: &str) -> Option<f64> {
    let text: &str = text.trim();
    text.parse().ok().or_else(|| text.replacen(',', ".", 1).parse().ok()).or_else(|| {
        let word: String = text.trim_start_matches(['-', '+']).to_ascii_lowercase();
        (["null", "na", "*"].contains(&word.as_str()) || word.starts_with("nan") || word.starts_with("1.#"))
            .then_some(f64::NAN)
    })
}

fn parse_xml<'a>(source: &Source, text: &'a str) -> Result<Document<'a>> {
    // The parser recurses for each open element, so check the depth first.
    let mut depth: usize = 0;
    for tag in text.split('<').skip(1).map(|rest| rest.split('>').next().unwrap_or_default()) {
        depth += usize::from(!tag.starts_with(['/', '?', '!']) && !tag.ends_with('/'));
        depth = depth.saturating_sub(tag.starts_with('/').into());
        if depth > limits::METADATA_DEPTH {
            return Err(source.damaged(format!("GDAL's metadata is nested over {} deep", limits::METADATA_DEPTH)));
        }
    }
    Document::parse(text.trim()).map_err(|error| source.damaged(format!("GDAL's metadata: {error}")))
}

impl Band {
    /// Reads one metadata field. Returns whether it marks the samples as measurements.
    fn read(&mut self, role: &str, text: &str) -> bool {
        let finite: Option<f64> = number(text).filter(|value| value.is_finite());
        match role.to_ascii_lowercase().as_str() {
            "scale" => self.scale = finite,
            "offset" => self.offset = finite,
            "nodatavalue" => self.nodata = number(text),
            "unittype" => self.unit = Some(text.trim().to_owned()).filter(|unit| !unit.is_empty()),
            _ => return false,
        }
        // Writers also give ordinary pictures a scale of 1 and an offset of 0.
        self.scale.is_some_and(|it| it != 1.0) || self.offset.is_some_and(|it| it != 0.0) || self.nodata.is_some()
    }
}

impl Survey {
    /// Returns whether the tags mark the samples as measurements.
    pub(super) fn read_gdal_tags(&mut self, source: &Source, image: &Ifd) -> Result<bool> {
        let text = |tag: u16| image.tag(tag)?.value.as_str();
        self.nodata = text(NODATA).and_then(number);
        let mut is_measured: bool = image.tag(NODATA).is_some();
        if let Some(xml) = text(METADATA).filter(|xml| xml.contains("role")) {
            // Some writers do not escape ampersands, and no value that is read here contains one.
            for item in parse_xml(source, &xml.replace('&', "+"))?.root_element().children() {
                let band: Option<usize> = item.attribute("sample").and_then(|band| band.parse().ok());
                if let Some((band, role)) = band.zip(item.attribute("role")) {
                    is_measured |= self.bands.entry(band).or_default().read(role, item.text().unwrap_or_default());
                }
            }
        }
        Ok(is_measured)
    }

    /// Reads the `.aux.xml` file, which overrides the raster's metadata. Returns whether it marks the samples as
    /// measurements.
    pub(super) fn read_auxiliary(&mut self, source: &Source) -> Result<bool> {
        let Some(file) = source.beside_with_suffix("aux.xml")? else { return Ok(false) };
        let (text, mut is_measured) = (text_of(&file.bytes), false);
        for part in parse_xml(&file, &text)?.root_element().children() {
            let text: &str = part.text().unwrap_or_default();
            match (part.tag_name().name(), part.attribute("band").and_then(|band| band.parse::<usize>().ok())) {
                ("SRS", _) => self.read_system(&file, text),
                ("GeoTransform", _) => {
                    let [x, a, b, y, e, f] = six_numbers(&file, text.split(','))?;
                    (self.transform, is_measured) = (Some(DAffine2::from_cols_array(&[a, e, b, f, x, y])), true);
                }
                ("PAMRasterBand", Some(number @ 1..)) => {
                    for field in part.children() {
                        let band: &mut Band = self.bands.entry(number - 1).or_default();
                        is_measured |= band.read(field.tag_name().name(), field.text().unwrap_or_default());
                    }
                }
                _ => {}
            }
        }
        Ok(is_measured)
    }

    /// Returns whether there is a world file.
    pub(super) fn read_world_file(&mut self, source: &Source) -> Result<bool> {
        let mut files =
            ["tfw", "tifw", "tiffw", "wld"].into_iter().filter_map(|it| source.beside_with_extension(it).transpose());
        let Some(file) = files.next().transpose()? else { return Ok(false) };
        let to_centres: DAffine2 =
            DAffine2::from_cols_array(&six_numbers(&file, text_of(&file.bytes).split_whitespace())?);
        self.transform = Some(to_centres * DAffine2::from_translation(DVec2::splat(-0.5)));
        Ok(true)
    }

    pub(super) fn read_projection_file(&mut self, source: &Source) -> Result<()> {
        source
            .beside_with_extension("prj")?
            .into_iter()
            .for_each(|file| self.read_system(&file, &text_of(&file.bytes)));
        Ok(())
    }

    fn read_system(&mut self, file: &Source, text: &str) {
        if !text.trim().is_empty() && !self.crs.read_text(text) {
            self.warnings.push(format!("the reference system in {} is not understood, and was left out", file.name));
        }
    }
}

fn six_numbers<'a>(file: &Source, words: impl Iterator<Item = &'a str>) -> Result<[f64; 6]> {
    let numbers: Option<Vec<f64>> = words.take(6).map(number).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| file.damaged("its transform is not six numbers"))
}
