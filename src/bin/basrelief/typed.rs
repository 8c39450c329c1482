//! Lenient parsers for the numbers, sizes and names that users type.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use basrelief::Hold;
use basrelief::io::MeshFormat;
use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::words;

pub type Parsed<T> = Result<T, String>;

/// Parses the process's arguments. Every value may start with a minus sign, and names match in any case.
pub fn parse_arguments<T: clap::Parser>() -> T {
    fn lenient(command: clap::Command) -> clap::Command {
        let relax = |flag: clap::Arg| {
            let takes_value: bool = !flag.is_positional() && flag.get_action().takes_values();
            // A path that looks like a flag means that the path was left out, so paths may not start with a hyphen.
            let numeric: bool = flag.get_value_hint() == clap::ValueHint::Unknown && flag.get_short().is_none();
            if takes_value { flag.allow_hyphen_values(numeric).ignore_case(true) } else { flag }
        };
        command.args_override_self(true).mut_args(relax).mut_subcommands(lenient)
    }
    let matches: clap::ArgMatches = lenient(T::command()).get_matches_from(rejoined(std::env::args_os()));
    T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// Rejoins the values that the shell split in `--eye 1, 2, 3` and `--size 1920 x 1080`.
fn rejoined(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_joint = |letter: char| ",xX×".contains(letter);
    let numeric = |text: &str| text.chars().all(|letter| is_joint(letter) || "0123456789.eE+-−".contains(letter));
    let mut joined: Vec<OsString> = Vec::new();
    for argument in arguments {
        let value: Option<&str> = joined.last().and_then(|last| last.to_str()?.rsplit('=').next());
        let continues: bool = value.zip(argument.to_str()).is_some_and(|(value, next)| {
            let begun: bool = numeric(value) && value.contains(|letter: char| letter.is_ascii_digit());
            begun && numeric(next) && (value.ends_with(is_joint) || next.starts_with(is_joint))
        });
        match joined.last_mut() {
            Some(last) if continues => last.push(argument),
            _ => joined.push(argument),
        }
    }
    joined
}

/// The largest magnitude of any setting, so that each fits in an `f32`.
const LARGEST: f64 = 1e30;

/// Also accepts infinities and NaN.
pub fn any_number(text: &str) -> Parsed<f64> {
    text.trim().replace('−', "-").replace('_', "").parse().map_err(|_| match text.contains(',') {
        // 1,500 is one and a half to some people and fifteen hundred to others.
        true => "write decimals with a point and no commas, as in 1500.25".into(),
        false => "give a number, as in 0.25".into(),
    })
}

/// The message is made from the range that is tested, so the two cannot disagree.
fn within(number: f64, low: f64, high: f64, unit: &str) -> Parsed<f64> {
    let wanted = || format!("give a number from {} to {}{unit}", words::number(low), words::number(high));
    (low..=high).contains(&number).then_some(number).ok_or_else(wanted)
}

pub fn finite(text: &str) -> Parsed<f64> {
    within(any_number(text)?, -LARGEST, LARGEST, "")
}

pub fn positive(text: &str) -> Parsed<f64> {
    within(any_number(text)?, 1e-30, LARGEST, "")
}

pub fn not_negative(text: &str) -> Parsed<f64> {
    within(any_number(text)?, 0.0, LARGEST, "")
}

pub fn share(text: &str) -> Parsed<f64> {
    within(any_number(text)?, 0.0, 1.0, "")
}

/// Degrees from `low` to `high`.
pub fn angle_in(low: f64, high: f64) -> impl Fn(&str) -> Parsed<f64> + Clone {
    move |text| within(any_number(text.trim().trim_end_matches('°').trim_end_matches("deg"))?, low, high, " degrees")
}

/// A whole number from `low` to `high`: `50000`, `50,000`, `50k` or `5e4`.
pub fn count_in(low: u32, high: u32) -> impl Fn(&str) -> Parsed<u32> + Clone {
    move |text| {
        let text: String = text.trim().to_lowercase().replace('k', "e3").replace('m', "e6");
        let groups: Vec<&str> = text.split([',', ' ', '\'']).collect();
        let in_thousands: bool = groups[1..].iter().all(|group| group.len() == 3);
        // 50.000 is fifty thousand in much of the world, so a point is accepted only in forms such as 1.5k.
        let plain: bool = in_thousands && (text.contains('e') || !text.contains('.'));
        match finite(&groups.concat()) {
            Ok(value) if plain && value.fract() == 0.0 && (low.into()..=high.into()).contains(&value) => {
                Ok(value as u32)
            }
            _ => Err(format!("give a whole number from {low} to {high}")),
        }
    }
}

fn list(text: &str) -> Parsed<Vec<f64>> {
    let inner: &str = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let parts = inner.split(|letter: char| letter == ',' || letter.is_whitespace());
    parts.filter(|part| !part.is_empty()).map(any_number).collect()
}

/// `N` numbers with commas or spaces between them.
pub fn numbers<const N: usize>(text: &str) -> Parsed<[f64; N]> {
    let example: String = ["1", "-2.5", "3", "4"][..N].join(",");
    let wanted = || format!("give {N} numbers, as in {example}");
    let numbers: [f64; N] = list(text).ok().and_then(|list| list.try_into().ok()).ok_or_else(wanted)?;
    numbers.iter().try_for_each(|&number| within(number, -LARGEST, LARGEST, " for each").map(drop)).map(|()| numbers)
}

/// One positive number for both directions, or two as in `30x25`.
pub fn cell_size(text: &str) -> Parsed<[f64; 2]> {
    let (across, down) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    Ok([positive(across)?, positive(down)?])
}

/// A width and a height of at most `limit` each.
pub fn size_up_to(limit: u32) -> impl Fn(&str) -> Parsed<[u32; 2]> + Clone {
    move |text| {
        let sides: Option<(&str, &str)> = text.split_once(['x', 'X', '×', '*']).or(text.split_once(','));
        let side = |text: &str| count_in(1, limit)(text).ok();
        (sides.and_then(|(width, height)| Some([side(width)?, side(height)?])))
            .ok_or_else(|| format!("give a width and a height from 1 to {limit}, as in 1920x1080"))
    }
}

pub fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
}

pub fn png_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new()
        .try_map(|path| has_extension(&path, &["png"]).then_some(path).ok_or("pictures are PNG; end the name in .png"))
}

pub fn mesh_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match MeshFormat::from_path(&path) {
        Ok(_) => Ok(path),
        Err(error) => Err(format!("{}; {}", error.cause(), error.remedy())),
    })
}

/// A value for every material, or as NAME=VALUE for one.
#[derive(Clone)]
pub struct Named<T> {
    pub material: Option<String>,
    pub value: T,
}

pub fn named(parse: fn(&str) -> Parsed<f64>) -> impl Fn(&str) -> Parsed<Named<f64>> + Clone {
    move |text| {
        let (material, value) = text.rsplit_once('=').map_or((None, text), |(name, value)| (Some(name.into()), value));
        Ok(Named { material, value: parse(value)? })
    }
}

/// Names and paths may both contain equals signs, so the split is at the first sign that leaves an existing file. If
/// none does, it is at the last sign.
pub fn named_path() -> impl TypedValueParser<Value = Named<PathBuf>> {
    PathBufValueParser::new().map(|path| {
        let text: &str = path.to_str().filter(|_| !path.exists()).unwrap_or_default();
        let splits = || text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
        match splits().find(|(_, file)| Path::new(file).exists()).or(splits().next_back()) {
            Some((name, file)) => Named { material: Some(name.into()), value: file.into() },
            None => Named { material: None, value: path.clone() },
        }
    })
}

/// Faces of a box and open borders, as in `x,-y,borders`.
pub fn hold(text: &str) -> Parsed<Hold> {
    let (mut faces, mut borders) = ([[false; 3]; 2], false);
    for word in text.to_lowercase().replace('−', "-").split([',', ' ']).filter(|word| !word.is_empty()) {
        let axis: Option<usize> = ["x", "y", "z"].iter().position(|&axis| axis == word.trim_matches(['+', '-']));
        match axis {
            Some(axis) => {
                (faces[0][axis], faces[1][axis]) =
                    (faces[0][axis] || !word.contains('+'), faces[1][axis] || !word.contains('-'))
            }
            None if word == "all" => faces = [[true; 3]; 2],
            None if word == "borders" => borders = true,
            None => return Err("give some of x, y, z, -x, +x and so on, all and borders, as in x,-y".into()),
        }
    }
    Ok(Hold::new().low_faces(faces[0]).high_faces(faces[1]).open_borders(borders))
}
