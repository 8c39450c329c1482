//! The module that a game downloads: scenes, frames and rays. The TypeScript in `src` is its only caller.

mod deltas;
mod expansion;
mod maps;
mod rays;
mod settings;
