//! Decides which entities are models and which are instances.
//!
//! Models are joined to one another, but moving one rebuilds it. Instances are cheap to move and share their patches,
//! but are not joined to anything else.
//!
//! | An entity that | Is |
//! |---|---|
//! | Keeps changing its scale, its mesh or its relief | A model |
//! | Is on the move | An instance, together with those that it touches and that move with it |
//! | Is still, and touches another that is | A model |
//! | Is still and alone | An instance if it has a twin, or is small and has ever moved. Otherwise a model |

use basrelief::InstanceId;
use bevy::ecs::entity::EntityHashSet;
use bevy::math::{Affine3A, DAffine3};
use bevy::prelude::*;

use super::contact::{Boxes, touch};
use super::state::{Level, Refusal};
use super::surface::{Body, Surface};
use crate::maps::HeightMaps;

/// An instance with more polygons than this is not an occluder.
const DENSE: usize = 4096;

/// This frame's movement events, for entities that kept their surfaces.
#[derive(Default)]
pub(super) struct Stirs {
    /// Entities that are newly still, or still in a new place.
    arrived: Vec<Entity>,
    /// Entities that have started to move.
    started: Vec<Entity>,
    /// The instances that have moved, each with whether its scale has changed.
    moved: Vec<(InstanceId, bool)>,
}

impl Stirs {
    /// Records an entity's transform. Returns whether its `Body` must be replaced, and whether its scale has changed.
    pub fn follow(&mut self, entity: Entity, surface: &mut Surface, to: Affine3A, frame: u64) -> [bool; 2] {
        let (from, was_on_the_move) = (std::mem::replace(&mut surface.transform, to), surface.is_on_the_move());
        let is_stretched: bool = from != to && surface.pace.shift(from, to, frame);
        if !surface.pace.calms(frame) && from == to {
            return [false; 2];
        }
        match surface.is_on_the_move() {
            true => self.started.extend((!was_on_the_move).then_some(entity)),
            false => self.arrived.push(entity),
        }
        let is_unfit: bool = match surface.body {
            Some(Body::Instance(id)) if !surface.pace.is_reshaping() => {
                self.moved.extend((from != to).then_some((id, is_stretched)));
                false
            }
            _ => from != to || surface.is_on_the_move(),
        };
        [is_unfit, is_stretched]
    }
}

impl Level {
    /// Gives every surface the `Body` that the table above calls for.
    pub(super) fn settle(&mut self, Stirs { mut arrived, mut started, moved }: Stirs, maps: &HeightMaps) {
        self.move_rigs(moved);
        arrived.extend(self.loose.iter().filter(|&entity| !self.surfaces[entity].is_on_the_move()));
        arrived.retain(|entity| self.surfaces.contains_key(entity));
        for &entity in started.iter().chain(&self.loose) {
            self.is_rearranged |= self.still.remove(entity);
        }
        for entity in &arrived {
            self.still.put(*entity, &self.surfaces[entity]);
            self.is_rearranged = true;
        }
        let joined: EntityHashSet = self.join(&arrived);
        started.extend(self.loose.iter().filter(|&entity| self.surfaces[entity].is_on_the_move()));
        self.assemble(&started, maps);
        for entity in sorted(std::mem::take(&mut self.loose)) {
            let surface: &Surface = &self.surfaces[&entity];
            if !joined.contains(&entity) && self.suits_instance(&[entity]) {
                self.add_rig(&[entity], maps);
            } else {
                let made = self.bodies.add_model(&mut self.scene, entity, surface);
                self.take_body(&[entity], made);
            }
        }
    }

    /// Moves the instances, and dissolves any whose members no longer move together.
    fn move_rigs(&mut self, mut moved: Vec<(InstanceId, bool)>) {
        moved.sort_unstable_by_key(|&(id, is_stretched)| (id, !is_stretched));
        moved.dedup_by_key(|(id, _)| *id);
        for (id, is_stretched) in moved {
            let Some(rig) = self.bodies.rigs.get(&id) else { continue };
            let (first, lead): (Entity, &Surface) = (rig.members[0], &self.surfaces[&rig.members[0]]);
            let mut others = rig.members.iter().zip(&rig.mould.parts).skip(1);
            let is_whole: bool = others.all(|(it, part)| self.surfaces[it].keeps_to(lead.to_world(), part.relative));
            if !is_whole || !self.bodies.move_rig(&mut self.scene, id, lead, is_stretched) {
                self.free(first);
            }
        }
    }

    /// All entities that share an entity's `Body`, itself included.
    fn mates(&self, entity: Entity) -> Vec<Entity> {
        match self.surfaces[&entity].body {
            Some(Body::Instance(id)) => self.bodies.rigs[&id].members.clone(),
            _ => vec![entity],
        }
    }

    /// Whether entities that are still, and touch no others, should be an instance.
    fn suits_instance(&self, members: &[Entity]) -> bool {
        let surfaces = || members.iter().map(|member| &self.surfaces[member]);
        let is_large: bool = surfaces().map(|it| it.shape.polygon_count()).sum::<usize>() > DENSE
            || surfaces().any(|it| it.stuff.formula.relief.terrain);
        !surfaces().any(|it| it.pace.is_reshaping())
            && (surfaces().all(|it| self.has_twin(it)) || (!is_large && surfaces().any(|it| it.pace.has_moved())))
    }

    /// Dissolves the instances that must become models. Returns the loose entities that must be models.
    fn join(&mut self, arrived: &[Entity]) -> EntityHashSet {
        let mut joined: EntityHashSet = EntityHashSet::new();
        for &entity in arrived {
            let own: &Surface = &self.surfaces[&entity];
            let is_decided = |joined: &EntityHashSet, entity: Entity| {
                joined.contains(&entity) || matches!(self.surfaces[&entity].body, Some(Body::Model(_)))
            };
            for other in self.still.around(entity) {
                let theirs: &Surface = &self.surfaces[&other];
                let are_mates: bool = own.body.is_some() && own.body == theirs.body;
                let is_moot: bool = are_mates || (is_decided(&joined, entity) && is_decided(&joined, other));
                if !is_moot && touch(own, theirs) {
                    joined.extend([entity, other]);
                }
            }
            if own.body.is_some() && !self.suits_instance(&self.mates(entity)) {
                joined.insert(entity);
            }
        }
        for entity in sorted(joined.clone()) {
            if matches!(self.surfaces[&entity].body, Some(Body::Instance(_))) {
                joined.extend(self.free(entity));
            }
        }
        joined
    }

    /// Makes an instance of each of these entities, together with all that touch it and have moved with it.
    fn assemble(&mut self, started: &[Entity], maps: &HeightMaps) {
        if started.is_empty() {
            return;
        }
        let movers = self.surfaces.iter().filter(|(_, surface)| surface.is_on_the_move());
        let (movers, mut seen) = (Boxes::new(movers.map(|(&entity, it)| (entity, it))), EntityHashSet::new());
        for &first in started {
            if seen.contains(&first) || !self.surfaces.contains_key(&first) {
                continue;
            }
            let mut group: Vec<Entity> = self.mates(first);
            let (known, mut next): (usize, usize) = (group.len(), 0);
            seen.extend(&group);
            while let Some(&entity) = group.get(next) {
                for other in movers.around(entity) {
                    if !seen.contains(&other) && self.move_as_one(entity, other) {
                        group.extend(self.mates(other).into_iter().filter(|&mate| seen.insert(mate)));
                    }
                }
                next += 1;
            }
            if group.len() > known || !matches!(self.surfaces[&first].body, Some(Body::Instance(_))) {
                group.iter().for_each(|&member| drop(self.free(member)));
                self.add_rig(&group, maps);
            }
        }
    }

    fn move_as_one(&self, a: Entity, b: Entity) -> bool {
        let (a, b): (&Surface, &Surface) = (&self.surfaces[&a], &self.surfaces[&b]);
        let [was_a, was_b]: [DAffine3; 2] = [a, b].map(|it| it.pace.previous(it.transform, self.frame).as_daffine3());
        b.keeps_to(a.to_world(), was_a.inverse() * was_b) && touch(a, b)
    }

    fn add_rig(&mut self, members: &[Entity], maps: &HeightMaps) {
        let surfaces: Vec<(Entity, &Surface)> = members.iter().map(|it| (*it, &self.surfaces[it])).collect();
        let made = self.bodies.add_rig((&mut self.scene, &mut self.materials, maps), surfaces);
        self.take_body(members, made);
    }

    fn take_body(&mut self, members: &[Entity], made: Result<Body, String>) {
        self.set_body(members, made.as_ref().ok().copied());
        for &member in members {
            self.loose.remove(&member);
            match &made {
                Ok(_) => drop(self.refused.remove(&member)),
                Err(message) => self.refuse(member, Refusal { message: Some(message.clone()), rests_on_place: true }),
            }
        }
    }
}

/// Sorts entities, so that the scene does not depend on hash order.
fn sorted(entities: EntityHashSet) -> Vec<Entity> {
    let mut list: Vec<Entity> = entities.into_iter().collect();
    list.sort_unstable_by_key(|entity| entity.index());
    list
}
