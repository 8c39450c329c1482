//! The meshes that instances share.

use std::sync::{Arc, Weak};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::fragment::Fragment;
use super::grouping::{Item, Origin};
use crate::level::{Shading, Stuff, Surface};

/// An unused mesh is kept for this many frames, since another instance is likely to need that level soon.
const IDLE_FRAMES: u32 = 240;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SharedKey(u64, Shading);

struct Entry {
    mesh: Handle<Mesh>,
    /// The mesh's material. Once that is dropped, no piece can need the mesh.
    stuff: Weak<Stuff>,
    idle_frames: u32,
}

#[derive(Default)]
pub(super) struct SharedMeshes(HashMap<SharedKey, Entry>);

impl SharedKey {
    /// `None` unless the group is a single new piece of an instance.
    pub fn of(group: &[Item<'_>], surface: &Surface) -> Option<Self> {
        let [Item { origin: Origin::New(Fragment::Piece(piece)), .. }] = group else { return None };
        piece.instance().map(|_| Self(piece.mesh_key(), surface.shading))
    }
}

impl SharedMeshes {
    pub fn get(&self, key: SharedKey) -> Option<Handle<Mesh>> {
        self.0.get(&key).map(|entry| entry.mesh.clone())
    }

    pub fn insert(&mut self, key: SharedKey, mesh: Handle<Mesh>, surface: &Surface) {
        self.0.insert(key, Entry { mesh, stuff: Arc::downgrade(&surface.stuff), idle_frames: 0 });
    }

    /// Drops the meshes that are no longer needed. Call it once per frame.
    pub fn sweep(&mut self, meshes: &Assets<Mesh>) {
        self.0.retain(|_, entry| {
            let is_used: bool = matches!(&entry.mesh, Handle::Strong(mesh) if Arc::strong_count(mesh) > 1);
            entry.idle_frames = if is_used { 0 } else { entry.idle_frames + 1 };
            entry.idle_frames <= IDLE_FRAMES && entry.stuff.strong_count() > 0 && meshes.contains(&entry.mesh)
        });
    }
}
