//! From Bevy's cameras and lights to one basrelief view.

mod extras;
mod hull;
mod onlookers;

pub(crate) use onlookers::Onlookers;
