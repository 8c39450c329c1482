//! How an entity's own mesh is hidden while chunks draw its relief.

use std::borrow::Borrow;

use bevy::camera::visibility::VisibilityRange;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;

/// A range that no camera or light is in. Unlike `Visibility`, it is not inherited by children.
pub(crate) const NOWHERE: VisibilityRange =
    VisibilityRange { start_margin: 0.0..0.0, end_margin: 0.0..0.0, use_aabb: false };

/// The entity's own mesh is hidden.
#[derive(Component)]
pub(crate) struct Hidden;

/// The `C` that an entity's chunks get instead of the entity's own.
#[derive(Component)]
pub(crate) struct Drawn<C: Component>(pub C);

impl<C: Component> Borrow<C> for Drawn<C> {
    fn borrow(&self) -> &C {
        &self.0
    }
}

#[derive(QueryData)]
pub(crate) struct Range {
    pub present: Option<&'static VisibilityRange>,
    kept: Option<&'static Drawn<VisibilityRange>>,
}

impl RangeItem<'_, '_> {
    /// The user's own range: the current one, or the saved one while `NOWHERE` replaces it.
    pub fn own(&self) -> Option<&VisibilityRange> {
        if self.present == Some(&NOWHERE) { self.kept.map(|kept| &kept.0) } else { self.present }
    }
}
