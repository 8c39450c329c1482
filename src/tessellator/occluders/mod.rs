//! Draws conservative occluders into a view's [`Depths`](super::view::Depths), before any detail exists.

mod canvas;
mod cores;
mod hills;
mod search;
mod stage;

pub(super) use canvas::Canvas;
pub(crate) use search::Cast;
pub(super) use stage::Stage;
