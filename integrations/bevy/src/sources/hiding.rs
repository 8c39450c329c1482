//! How an entity's own mesh is hidden while chunks draw its relief.

use std::borrow::Borrow;

use bevy::camera::visibility::VisibilityRange;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;

/// In range of no camera or light. Unlike `Visibility`, it does not pass to children.
pub(crate) const NOWHERE: VisibilityRange =
    VisibilityRange { start_margin: 0.0..0.0, end_margin: 0.0..0.0, use_aabb: false };

/// The entity's own mesh is hidden.
#[derive(Component)]
pub(crate) struct Hidden;

/// What an entity's chunks get in place of its own `C`.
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
    /// The range that the user gave. Whatever stands in place of `NOWHERE` is that.
    pub fn own(&self) -> Option<&VisibilityRange> {
        if self.present == Some(&NOWHERE) { self.kept.map(|kept| &kept.0) } else { self.present }
    }
}
