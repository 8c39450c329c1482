//! Classifies connected sets of facets, to tell which facets can be the two sides of one solid part.

use std::collections::hash_map::Entry;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::scene::{FacetId, Scene};

/// The kind of surface that a connected set of facets forms.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A surface with a border.
    Open,
    /// A closed surface that faces outwards, with a number that identifies it.
    Solid(usize),
    /// A closed surface that faces inwards.
    Cavity,
}

pub(super) struct Solids(FxHashMap<FacetId, Form>);

impl Solids {
    pub fn new(scene: &Scene) -> Self {
        let mut forms: FxHashMap<FacetId, Form> = FxHashMap::default();
        for (number, first) in scene.facets().enumerate() {
            let (mut joined, mut open, mut is_closed) = (Vec::new(), vec![first], true);
            while let Some(id) = open.pop() {
                if let Entry::Vacant(entry) = forms.entry(id) {
                    entry.insert(Form::Open);
                    joined.push(id);
                    for (seam, ..) in scene.seams(id) {
                        is_closed &= seam.sides.len() > 1;
                        open.extend(seam.sides.iter().map(|side| side.facet).filter(|it| !forms.contains_key(it)));
                    }
                }
            }
            if is_closed {
                let form: Form = if faces_in(scene, &joined) { Form::Cavity } else { Form::Solid(number) };
                forms.extend(joined.into_iter().map(|id| (id, form)));
            }
        }
        Self(forms)
    }

    pub fn is_open(&self, id: FacetId) -> bool {
        self.0.get(&id) == Some(&Form::Open)
    }

    /// Whether two facets may bound the same solid. A pillar sunk into a floor is not that floor's far side, but a
    /// cavity in the floor is.
    pub fn may_be_one(&self, ids: [FacetId; 2]) -> bool {
        let [a, b] = ids.map(|id| self.0.get(&id));
        a == b || [a, b].contains(&Some(&Form::Cavity))
    }
}

/// Whether the volume of a closed surface is negative.
fn faces_in(scene: &Scene, facets: &[FacetId]) -> bool {
    let Some(apex) = facets.first().map(|&id| scene.facet(id).corners[0].position) else { return false };
    let volume = |&id: &FacetId| -> f64 {
        let corners: Vec<DVec3> = scene.facet(id).corners.iter().map(|corner| corner.position - apex).collect();
        corners.windows(2).map(|pair| corners[0].dot(pair[0].cross(pair[1]))).sum()
    };
    facets.iter().map(volume).sum::<f64>() < 0.0
}
