//! From Bevy's cameras and lights to one basrelief view.

mod extras;
mod hull;
mod onlookers;
mod receivers;

pub(crate) use onlookers::Onlookers;
pub(crate) use receivers::{Receivers, find_receivers};
