//! What a query searches.

use basrelief::limits::COORDINATE;
use bevy::prelude::*;

use crate::level::{Body, Level};

/// What a [`ReliefQuery`](crate::ReliefQuery) searches. By default, that is all relief at its full resolution.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReliefFilter {
    tolerance: f32,
    ignored: Vec<Entity>,
}

impl ReliefFilter {
    /// Searches a coarser surface, within this many world units of the true surface. That makes sweeps much faster and
    /// meshes much smaller. Use few distinct tolerances, since each caches its own triangles.
    #[must_use]
    pub fn with_tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Also ignores these entities, and any entities that are joined to them and move with them.
    #[must_use]
    pub fn with_ignored(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.ignored.extend(entities);
        self
    }

    pub(super) fn query<'a>(&self, level: &'a Level) -> basrelief::Query<'a> {
        // A negative or NaN tolerance counts as 0.
        let tolerance: f64 = f64::from(self.tolerance.max(0.0)).min(COORDINATE);
        let query = level.scene.query().tolerance(tolerance).unwrap_or_else(|_| level.scene.query());
        self.ignored.iter().filter_map(|entity| level.surfaces.get(entity)?.body).fold(
            query,
            |query, body| match body {
                Body::Model(id) => query.ignore_model(id),
                Body::Instance(id) => query.ignore_instance(id),
            },
        )
    }
}
