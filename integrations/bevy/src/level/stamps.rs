//! Keeps the scene's stamps in sync with their entities.

use basrelief::{Brush, Decal, DecalId, InstanceId, Stamp, StampId};
use bevy::ecs::entity::EntityHashMap;
use bevy::math::DAffine3;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::anchor::Anchor;
use super::decals::Projections;
use super::state::Level;
use super::surface::Body;
use crate::api::{ReliefStamp, ReliefStampMode, ReliefStats};
use crate::maps::{HeightMaps, Texels};

/// One of the scene's stamps, with the decal of its colours.
struct Impression {
    stamp: StampId,
    decal: Option<DecalId>,
    /// For a copy of a world-space stamp on an instance: that instance, and its transform at the time.
    bystander: Option<(InstanceId, DAffine3)>,
}

struct Pressed {
    anchor: Anchor,
    /// The order of application: stamps that were seen first are applied first.
    number: u64,
    /// `None` if the stamp was rejected.
    stamp: Option<Stamp>,
    impressions: Vec<Impression>,
}

#[derive(Default)]
pub(crate) struct Stamps {
    pressed: EntityHashMap<Pressed>,
    brushes: HashMap<AssetId<Image>, Brush>,
    count: u64,
}

type Press<'a> = (&'a mut Level, &'a mut Projections);

fn stamp(given: &ReliefStamp, brush: &Brush, anchor: &Anchor) -> Stamp {
    let make: fn(&Brush, f64, f64) -> Stamp = match given.mode {
        ReliefStampMode::Add => Stamp::add,
        ReliefStampMode::Cut => Stamp::cut,
        ReliefStampMode::Flatten => Stamp::flatten,
    };
    let [point, facing, up] = anchor.frame();
    let stamp: Stamp = make(brush, given.radius.into(), given.depth.into()).at(point, facing).up(up);
    let stamp: Stamp = given.reach.map(f64::from).into_iter().fold(stamp, Stamp::reach);
    // The tint only makes basrelief provide a decal. Bevy draws the real colours.
    let stamp: Stamp = if given.tint.is_some() || given.color_map.is_some() { stamp.tint([1.0; 4]) } else { stamp };
    anchor.instance.into_iter().fold(stamp, Stamp::following)
}

impl Impression {
    fn new((level, projections): Press<'_>, entity: Entity, stamp: Stamp) -> basrelief::Result<Self> {
        let stamp: StampId = level.scene.add_stamp(stamp)?;
        let decal: Option<Decal> = Decal::of_stamp(&level.scene, stamp).ok().flatten();
        Ok(Self { stamp, decal: decal.and_then(|decal| projections.add((entity, true), decal).ok()), bystander: None })
    }

    fn lift(&self, (level, projections): Press<'_>) {
        // A stamp on an instance may already have been removed with it.
        let _ = level.scene.remove_stamp(self.stamp);
        projections.remove(self.decal);
    }
}

impl Pressed {
    /// Copies a world-space stamp onto the still instances that it reaches. basrelief does not apply such a stamp to
    /// instances, but to users a still entity is part of the world.
    fn spread(&mut self, (level, projections): Press<'_>, entity: Entity) {
        let Some(stamp) = self.stamp.as_ref().filter(|_| self.anchor.instance.is_none()) else { return };
        let (point, half) =
            (self.anchor.to_world.translation.as_vec3(), (2.0 * stamp.radius() + stamp.get_reach()) as f32);
        let bodies = level.still.within([point - half, point + half]).filter_map(|near| level.surfaces[&near].body);
        let instances = bodies.filter_map(|body| if let Body::Instance(id) = body { Some(id) } else { None });
        let mut reached: HashMap<InstanceId, DAffine3> =
            instances.map(|id| (id, level.bodies.rigs[&id].transform)).collect();
        self.impressions.retain(|it| {
            let stays: bool = it.bystander.is_none_or(|(id, at)| reached.get(&id) == Some(&at));
            match stays {
                true => it.bystander.iter().for_each(|(id, _)| _ = reached.remove(id)),
                false => it.lift((level, projections)),
            }
            stays
        });
        for (id, at) in reached {
            let made = Impression::new((level, projections), entity, stamp.clone().following(id));
            self.impressions.extend(made.map(|it| Impression { bystander: Some((id, at)), ..it }));
        }
    }
}

impl Stamps {
    fn brush(&mut self, id: AssetId<Image>, image: &Image) -> Result<&Brush, String> {
        if !self.brushes.contains_key(&id) {
            let heights = Texels::of(image).and_then(|(texels, bytes)| texels.height_map(bytes));
            let brush = heights.and_then(|heights| Brush::new(heights).map_err(|error| error.to_string()));
            self.brushes.insert(id, brush.map_err(|cause| format!("image {id}: {cause}"))?);
        }
        Ok(&self.brushes[&id])
    }
}

type Stamper<'a> = (Entity, Ref<'a, ReliefStamp>, Ref<'a, GlobalTransform>, &'a InheritedVisibility);

pub(crate) fn follow_stamps(
    (mut level, mut projections, mut stats): (ResMut<Level>, ResMut<Projections>, ResMut<ReliefStats>),
    (images, maps): (Res<Assets<Image>>, Res<HeightMaps>),
    stampers: Query<Stamper>,
    parents: Query<&ChildOf>,
    mut stamps: Local<Stamps>,
) {
    let (level, projections): Press<'_> = (&mut level, &mut projections);
    stamps.brushes.retain(|&id, _| images.contains(id) && !maps.has_changed(id));
    for (_, gone) in stamps.pressed.extract_if(|&entity, _| !stampers.get(entity).is_ok_and(|it| it.3.get())) {
        gone.impressions.iter().for_each(|it| it.lift((level, projections)));
    }
    let mut due: Vec<(u64, Entity, Option<Anchor>)> = Vec::new();
    for (entity, given, transform, _) in stampers.iter().filter(|it| it.3.get()) {
        let known: Option<&Pressed> = stamps.pressed.get(&entity);
        let is_new: bool = known.is_none() || given.is_changed() || maps.has_changed(given.brush.id());
        if is_new || transform.is_changed() || level.is_rearranged {
            let anchor: Anchor = Anchor::new(level, &parents, entity, &transform);
            let moved: Option<Anchor> =
                Some(anchor).filter(|it| is_new || known.is_some_and(|old| !old.anchor.is_like(it)));
            due.push((known.map_or(u64::MAX, |known| known.number), entity, moved));
        }
    }
    due.sort_by_key(|&(number, ..)| number);
    for (number, entity, anchor) in due {
        if let Some((anchor, (_, given, ..))) = anchor.zip(stampers.get(entity).ok()) {
            let old: Option<Pressed> = stamps.pressed.remove(&entity);
            old.iter().flat_map(|old| &old.impressions).for_each(|it| it.lift((level, projections)));
            let Some(image) = images.get(&given.brush) else {
                stats.waiting_entities += 1;
                continue;
            };
            let made =
                stamps.brush(given.brush.id(), image).map(|brush| stamp(&given, brush, &anchor)).and_then(|it| {
                    Ok((
                        Impression::new((level, projections), entity, it.clone()).map_err(|error| error.to_string())?,
                        it,
                    ))
                });
            if let Some(error) = made.as_ref().err().filter(|_| old.is_none_or(|old| old.stamp.is_some())) {
                warn!("the stamp of entity {entity} is left out: {error}");
            }
            let ((impression, stamp), number) = (made.ok().unzip(), number.min(stamps.count));
            stamps.pressed.insert(entity, Pressed { anchor, number, stamp, impressions: Vec::from_iter(impression) });
            stamps.count += 1;
        }
        stamps.pressed.entry(entity).and_modify(|pressed| pressed.spread((level, projections), entity));
    }
}
