//! OpenEXR.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{AnyChannel, FlatSamples, Image, ReadChannels, ReadLayers};

use super::HeightReader;
use crate::error::{ErrorKind, Result};
use crate::height::HeightMap;
use crate::io::HeightFile;
use crate::io::pictures::{Raster, Samples};
use crate::io::source::Source;

/// The largest allowed ratio of the display window's area to that of the data in it.
const EMPTIEST: i64 = 4096;

pub(super) fn decode(reader: &HeightReader, source: &Source) -> Result<HeightFile> {
    let failed = |error: exr::error::Error| match error {
        exr::error::Error::NotSupported(what) => source.error(
            ErrorKind::Unsupported,
            format!("it uses {what}"),
            "save it without deep data, with ZIP compression",
        ),
        other => source.damaged(other),
    };
    let side = |size: usize| u32::try_from(size).unwrap_or(u32::MAX);
    for header in &MetaData::read_from_buffered(&source.bytes[..], false).map_err(failed)?.headers {
        for size in [header.layer_size, header.shared_attributes.display_window.size] {
            let pixels: u64 = (size.0 as u64).saturating_mul(size.1 as u64);
            source.check_claim(
                side(size.0),
                side(size.1),
                pixels.saturating_mul(4 * header.channels.list.len() as u64),
            )?;
        }
    }
    let settings = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    // Without `pedantic`, a missing block would read as zeros.
    let image = settings.all_attributes().pedantic().non_parallel().from_buffered(Cursor::new(&source.bytes));
    let Image { layer_data: layer, attributes } = image.map_err(failed)?;

    // A channel may carry its layer's name, as in "height.R".
    let channels: &[AnyChannel<FlatSamples>] = &layer.channel_data.list;
    let named = |wanted: &str| {
        channels.iter().find(|channel| {
            channel.name.to_string().rsplit('.').next().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
        })
    };
    let alpha: Option<&AnyChannel<FlatSamples>> = named("A").filter(|_| channels.len() > 1);
    let chosen = reader.channel.and_then(|channel| named(["R", "G", "B", "A", "Y"][channel as usize]));
    let only = (channels.len() == 1 + usize::from(alpha.is_some()))
        .then(|| channels.iter().find(|channel| alpha.is_none_or(|alpha| alpha.name != channel.name)));
    let mut bands: Vec<&AnyChannel<FlatSamples>> = match (named("R"), named("G"), named("B")) {
        (Some(red), Some(green), Some(blue)) => vec![red, green, blue],
        _ => chosen.or(only.flatten()).or(named("Y")).or(named("Z")).into_iter().collect(),
    };
    if bands.is_empty() {
        let names: Vec<String> = channels.iter().map(|channel| channel.name.to_string()).collect();
        let cause: String = format!("its heights could be in any of the channels {}", names.join(", "));
        return Err(source.error(ErrorKind::Ambiguous, cause, "choose with --channel r|g|b|a, or save one channel"));
    }
    bands.extend(alpha);

    // The picture is the display window. The data window may extend past it, or leave holes in it.
    let (shown, count) = (attributes.display_window, bands.len());
    let [left, top] = [0, 1].map(|axis| {
        let [data, shown]: [[i32; 2]; 2] = [layer.attributes.layer_position, shown.position].map(|it| [it.0, it.1]);
        i64::from(data[axis]) - i64::from(shown[axis])
    });
    let covered = |start: i64, data: usize, shown: usize| {
        (start + data as i64).min(shown as i64).max(start.max(0)) - start.max(0)
    };
    if covered(left, layer.size.0, shown.size.0) * covered(top, layer.size.1, shown.size.1) * EMPTIEST
        < shown.size.area() as i64
    {
        let cause: &str = "its display window is almost empty";
        return Err(source.error(ErrorKind::Ambiguous, cause, "crop the window to the data"));
    }
    let mut values: Vec<f32> = vec![f32::NAN; shown.size.area() * count];
    for (band, channel) in bands.iter().enumerate() {
        let places = (top..).flat_map(|row| (left..left + layer.size.0 as i64).map(move |column| (column, row)));
        for (value, (column, row)) in channel.sample_data.values_as_f32().zip(places) {
            if (0..shown.size.0 as i64).contains(&column) && (0..shown.size.1 as i64).contains(&row) {
                values[(row as usize * shown.size.0 + column as usize) * count + band] = value;
            }
        }
    }
    let (width, height) = (side(shown.size.0), side(shown.size.1));
    let map: HeightMap =
        reader.heights_of(source, &Raster { width, height, count, samples: Samples::Floats(values) })?;
    Ok(HeightFile::new(map))
}
