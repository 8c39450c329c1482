//! Bevy's own mesh picking, on the relief.

use bevy::camera::RenderTarget;
use bevy::picking::backend::HitData;
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{Location, PointerId, PointerLocation};
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use crate::stage::{PIXELS, SLACK, Stage, wall_depth, waves};

#[derive(Resource, Default)]
struct Entered(Vec<Entity>);

#[test]
fn picking_hits_the_relief_and_reports_its_entity() {
    let mut stage: Stage = Stage::plus(MeshPickingPlugin);
    let (wall, map) = stage.wall(waves());
    let behind: Entity = stage.spawn(Rectangle::new(9.0, 9.0), &map);
    stage.put(behind, Transform::from_xyz(0.0, 0.0, -1.0));
    stage.world().init_resource::<Entered>();
    let note = |event: On<Pointer<Over>>, mut all: ResMut<Entered>| all.0.push(event.original_event_target());
    stage.world().entity_mut(wall).observe(note);
    let (pointer, target) =
        (PointerId::Touch(1), RenderTarget::Image(stage.target.clone().into()).normalize(None).unwrap());
    // Bevy casts no rays without one.
    stage.world().spawn(PrimaryWindow);
    let finger: Entity = stage.world().spawn(pointer).id();
    let hovered = |stage: &mut Stage, share: Vec2| -> Vec<(Entity, HitData)> {
        stage.put(finger, PointerLocation::new(Location { target: target.clone(), position: share * PIXELS as f32 }));
        stage.frames_after_edit();
        let mut hits = Vec::from_iter(stage.world().resource::<HoverMap>()[&pointer].clone());
        hits.sort_by(|a, b| a.1.depth.total_cmp(&b.1.depth));
        hits
    };

    let mut deepest: f32 = 0.0;
    for share in (0..9).map(|index| Vec2::new(0.3 + 0.05 * index as f32, 0.4)) {
        let [(entity, HitData { position: Some(point), .. })] = hovered(&mut stage, share)[..] else { panic!() };
        assert!(entity == wall && (point.z - wall_depth(point.xy())).abs() < SLACK, "{point}");
        deepest = deepest.max(point.z.abs());
    }
    assert!(deepest > 3.0 * SLACK);
    // It crossed chunks, and entered the entity once.
    assert_eq!(stage.world().resource::<Entered>().0, [wall]);

    stage.put(wall, Pickable::IGNORE);
    stage.settings().occlusion = false;
    assert!(matches!(hovered(&mut stage, Vec2::splat(0.5))[..], [(entity, _)] if entity == behind));
    assert!(stage.chunks(wall).into_iter().all(|chunk| stage.world().get(chunk) == Some(&Pickable::IGNORE)));
    stage.put(wall, Pickable { should_block_lower: false, is_hoverable: true });
    assert!(hovered(&mut stage, Vec2::splat(0.5)).iter().map(|hit| hit.0).eq([wall, behind]));
}
