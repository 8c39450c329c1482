//! OpenEXR.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{AnyChannel, FlatSamples, ReadChannels, ReadLayers};

use super::HeightReader;
use crate::error::{ErrorKind, Result};
use crate::height::{Bands, HeightMap};
use crate::io::source::Source;

pub(super) fn decode(reader: &HeightReader, source: &Source) -> Result<HeightMap> {
    let failed = |error: exr::error::Error| match error {
        exr::error::Error::NotSupported(what) => {
            source.error(ErrorKind::Unsupported, format!("it uses {what}"), "save it flat, with ZIP compression")
        }
        other => source.damaged(other),
    };
    let side = |size: usize| u32::try_from(size).unwrap_or(u32::MAX);
    for header in &MetaData::read_from_buffered(&source.bytes[..], false).map_err(failed)?.headers {
        let (size, channels) = (header.layer_size, header.channels.list.len() as u64);
        let bytes: u64 = (size.0 as u64).saturating_mul(size.1 as u64).saturating_mul(4 * channels);
        source.check_claim(side(size.0), side(size.1), bytes)?;
    }
    let settings = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    // Pedantic, or a block that is missing would read as zeros.
    let image = settings.all_attributes().pedantic().non_parallel().from_buffered(Cursor::new(&source.bytes));
    let layer = image.map_err(failed)?.layer_data;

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
        _ => chosen.or(only.flatten()).or(named("Y")).into_iter().collect(),
    };
    if bands.is_empty() {
        let names: Vec<String> = channels.iter().map(|channel| channel.name.to_string()).collect();
        let cause: String = format!("its heights could be in any of the channels {}", names.join(", "));
        return Err(source.error(ErrorKind::Ambiguous, cause, "choose with --channel r|g|b|a, or save one channel"));
    }
    bands.extend(alpha);

    let mut values: Vec<f32> = vec![0.0; layer.size.area() * bands.len()];
    for (band, channel) in bands.iter().enumerate() {
        let slots = values.iter_mut().skip(band).step_by(bands.len());
        slots.zip(channel.sample_data.values_as_f32()).for_each(|(slot, value)| *slot = value);
    }
    let (width, height) = (side(layer.size.0), side(layer.size.1));
    reader.pick(source, Bands { width, height, count: bands.len(), values: &values })
}
