//! The flags that give a terrain detail layers.

use std::path::{Path, PathBuf};

use basrelief::io::{Files, HeightFile, HeightReader};
use basrelief::{ColorMap, HeightMap, Layer, Layers};
use clap::Args;

use crate::failure::{Failure, Outcome, reading};
use crate::report::Report;
use crate::typed::{self, Parsed};
use crate::words::number;

const KEYS: [&str; 7] = ["height", "repeat", "depth", "color", "colour", "slope", "altitude"];
const EXAMPLE: &str = "as in height=gravel.png,repeat=2,depth=0.05";
/// The width of the blend at each end of a slope range, in degrees.
const SLOPE_BLEND: f64 = 8.0;
/// The same for altitudes, as a fraction of the terrain's range.
const ALTITUDE_BLEND: f64 = 0.04;

#[derive(Args)]
#[command(next_help_heading = "Layers of a terrain")]
pub struct LayerFlags {
    /// A repeating detail layer, in world units: height=MAP,repeat=R,depth=D, and optionally color=IMAGE,
    /// slope=FROM..TO in degrees and altitude=FROM..TO; may be repeated
    #[arg(long, value_name = "KEY=VALUE,...", value_parser = LayerFlag::parse)]
    layer: Vec<LayerFlag>,

    /// Red, green, blue and alpha are the weights of four layers; may be repeated for more
    #[arg(long, value_name = "IMAGE")]
    weights: Vec<PathBuf>,

    /// Where layers overlap, show the highest; the softness is from 0.01 (sharp borders) to 1 (wide)
    #[arg(long, value_name = "SOFTNESS", num_args = 0..=1, require_equals = true, default_missing_value = "0.1", value_parser = typed::share)]
    blend_by_height: Option<f64>,
}

#[derive(Clone)]
struct LayerFlag {
    height: PathBuf,
    repeat: f64,
    depth: f64,
    color: Option<PathBuf>,
    slope: Option<[f64; 2]>,
    altitude: Option<[f64; 2]>,
}

impl LayerFlag {
    fn parse(text: &str) -> Parsed<Self> {
        // A comma is part of the value if no key follows it, or if the value with the comma names an existing file.
        let mut pairs: Vec<(String, String)> = Vec::new();
        for part in text.trim().trim_end_matches(',').split(',') {
            let key = |key: &str| Some(key.trim().to_lowercase()).filter(|key| key.chars().all(char::is_alphabetic));
            match (part.split_once('=').and_then(|(name, value)| Some((key(name)?, value))), pairs.last_mut()) {
                (Some(_), Some((_, value))) if Path::new(&format!("{value},{part}")).is_file() => {
                    value.extend([",", part]);
                }
                (Some((key, _)), _) if !KEYS.contains(&key.as_str()) => {
                    return Err(format!("{key:?} is not one of height, repeat, depth, color, slope and altitude"));
                }
                (Some((key, value)), _) => pairs.push((key.replace("colour", "color"), value.into())),
                (None, Some((_, value))) => value.extend([",", part]),
                (None, None) => return Err(format!("start with a key, {EXAMPLE}")),
            }
        }
        let value =
            |key: &str| pairs.iter().rfind(|pair| pair.0 == key).map(|pair| pair.1.trim()).filter(|it| !it.is_empty());
        let required = |key: &str| value(key).ok_or_else(|| format!("it has no {key}; give one, {EXAMPLE}"));
        let about = |key: &'static str| move |cause: String| format!("for {key}, {cause}");
        let range = |key: &'static str, ends: [f64; 2]| {
            value(key).map(|text| range(text, ends)).transpose().map_err(about(key))
        };
        Ok(Self {
            height: required("height")?.into(),
            repeat: typed::positive(required("repeat")?).map_err(about("repeat"))?,
            depth: typed::finite(required("depth")?).map_err(about("depth"))?,
            color: value("color").map(PathBuf::from),
            slope: range("slope", [0.0, 90.0])?,
            altitude: range("altitude", [f64::NEG_INFINITY, f64::INFINITY])?,
        })
    }

    /// `rise` is the terrain's range of altitudes.
    fn load(&self, rise: f64, report: &mut Report) -> Outcome<Layer> {
        let HeightFile { map, warnings, .. } = reading(|| HeightReader::new().open_in(&Files::disk(), &self.height))?;
        warnings.iter().for_each(|warning| report.warn(format!("{}: {warning}", self.height.display())));
        let (size, [repeat, depth]) =
            (format!("{}x{}", map.width(), map.height()), [self.repeat, self.depth].map(number));
        report.line("layer", format!("{}: {size} samples, repeat {repeat}, depth {depth}", self.height.display()));
        let color: Option<ColorMap> = self.color.as_ref().map(|file| reading(|| ColorMap::open(file))).transpose()?;
        let layer: Layer = color.into_iter().fold(Layer::new(map, self.repeat, self.depth), Layer::color_map);
        let layer: Layer = self.slope.into_iter().fold(layer, |layer, [from, to]| layer.slopes(from, to, SLOPE_BLEND));
        let blend: f64 = (rise * ALTITUDE_BLEND).max(1e-6);
        Ok(self.altitude.into_iter().fold(layer, |layer, [from, to]| layer.altitudes(from, to, blend)))
    }
}

/// Parses `FROM..TO`. A missing end is taken from `ends`.
fn range(text: &str, ends: [f64; 2]) -> Parsed<[f64; 2]> {
    let (from, to) = text.split_once("..").ok_or("give a range, as in 20..45, ..20 or 45..")?;
    let end = |text: &str, open: f64| if text.trim().is_empty() { Ok(open) } else { typed::finite(text) };
    Ok([end(from, ends[0])?, end(to, ends[1])?])
}

impl LayerFlags {
    /// The first of these flags that was given.
    pub fn given(&self) -> Option<&'static str> {
        let all = [
            ("--layer", !self.layer.is_empty()),
            ("--weights", !self.weights.is_empty()),
            ("--blend-by-height", self.blend_by_height.is_some()),
        ];
        all.into_iter().find(|flag| flag.1).map(|flag| flag.0)
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let maps = self.layer.iter().flat_map(|layer| std::iter::once(&layer.height).chain(&layer.color));
        maps.chain(&self.weights).cloned()
    }

    /// For a terrain of this `size`, whose altitudes span `rise`.
    pub fn load(&self, size: [f64; 2], rise: f64, report: &mut Report) -> Outcome<Layers> {
        if let Some(flag) = self.given().filter(|_| self.layer.is_empty()) {
            return Err(Failure::usage(flag, "there are no layers", format!("add some with --layer, {EXAMPLE}")));
        }
        let mut layers: Vec<Layer> = Vec::new();
        for (group, flags) in self.layer.chunks(4).enumerate() {
            let weights: Option<Vec<HeightMap>> =
                self.weights.get(group).map(|path| weights(path, flags.len(), report)).transpose()?;
            for (channel, flag) in flags.iter().enumerate() {
                if weights.is_none() && !self.weights.is_empty() && flag.slope.or(flag.altitude).is_none() {
                    let cause: String = format!("no image has the weights of {}", flag.height.display());
                    return Err(Failure::usage("--weights", cause, "give one image for every four layers"));
                }
                layers.push(
                    weights.iter().fold(flag.load(rise, report)?, |layer, maps| layer.weights(maps[channel].clone())),
                );
            }
        }
        if let Some(unused) = self.weights.get(self.layer.len().div_ceil(4)) {
            let cause: String = format!("no layer is left for {}", unused.display());
            return Err(Failure::usage("--weights", cause, "give one image for every four layers"));
        }
        Ok(self.blend_by_height.into_iter().fold(Layers::new(size, layers), |all, it| all.blend_by_height(it as f32)))
    }

    /// Rewrites a library error about a layer or a layer setting, so that it names the flag and the file.
    pub fn blame(&self, error: &basrelief::Error) -> Option<Failure> {
        let numbered = self.layer.iter().enumerate();
        let named =
            numbered.map(|(index, flag)| (format!("layer {index}"), format!("--layer {}", flag.height.display())));
        let mut all = named
            .chain([("layers", "--layer"), ("softness", "--blend-by-height")].map(|it| (it.0.into(), it.1.into())));
        let (first, rest) = error
            .subject()
            .split_once(": ")
            .map_or((error.subject(), String::new()), |it| (it.0, format!(": {}", it.1)));
        let (_, flag) = all.find(|(subject, _)| subject == first)?;
        Some(Failure::usage(flag + &rest, error.cause(), error.remedy()))
    }
}

/// The first `count` channels of an image.
fn weights(path: &Path, count: usize, report: &mut Report) -> Outcome<Vec<HeightMap>> {
    let image: ColorMap = reading(|| ColorMap::open(path))?;
    if count == 4 && image.pixels().iter().all(|pixel| pixel[3] == u8::MAX) {
        report.warn(format!("{} is opaque, so its fourth layer has a weight of 1 everywhere", path.display()));
    }
    let channel = |band: usize| -> Vec<u8> { image.pixels().iter().map(|pixel| pixel[band]).collect() };
    (0..count).map(|band| Ok(HeightMap::from_u8(image.width(), image.height(), &channel(band))?)).collect()
}
