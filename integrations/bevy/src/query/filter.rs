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
    /// Searches a coarser surface, which is within this many world units of the true one. That is far quicker for sweeps
    /// and gives far smaller meshes. Use few different tolerances, as each has its own triangles.
    #[must_use]
    pub fn with_tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Passes through these entities too, and through any that are joined to one and move with it.
    #[must_use]
    pub fn with_ignored(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.ignored.extend(entities);
        self
    }

    pub(super) fn query<'a>(&self, level: &'a Level) -> basrelief::Query<'a> {
        // What is negative or no number counts as 0.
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
