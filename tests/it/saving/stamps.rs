//! Stamps among the changes.

use basrelief::changes::Key;

use super::*;

fn dent(x: f64) -> Stamp {
    Stamp::cut(&bowl(), 0.2, 0.05).at([x, 0.5, 0.0], DVec3::Z)
}

#[test]
fn brushes_with_the_same_maps_are_stored_once() {
    let Level { mut scene, .. } = Level::new();
    let painted = Brush::colored(bowl().heights().clone(), noise(&mut Rng::with_seed(0), 2, 2)).unwrap();
    for brush in [&bowl(), &painted, &bowl(), &painted] {
        scene.add_stamp(Stamp::cut(brush, 0.2, 0.05)).unwrap();
    }
    let changes = scene.changes();
    assert!(changes.stamps.iter().map(|stamp| stamp.brush).eq([0, 1, 0, 1]));
    assert!(changes.brushes.iter().map(|brush| brush.colors.is_some()).eq([false, true]));
}

#[test]
fn a_quick_load_gives_the_saved_stamps_in_their_order() {
    for seed in seeds(20) {
        let (rng, Level { mut scene, .. }) = (&mut Rng::with_seed(seed), Level::new());
        let mut play = |scene: &mut Scene| {
            for _ in 0..6 {
                let chosen = scene.stamps().nth(rng.usize(..12)).map(|(id, _)| id);
                match chosen {
                    Some(id) => scene.remove_stamp(id).unwrap(),
                    None => _ = scene.add_stamp(dent(rng.u8(..3).into())).unwrap(),
                }
            }
            scene.stamps().map(|(_, stamp)| stamp.point()).collect::<Vec<DVec3>>()
        };
        let (saved, changes) = (play(&mut scene), scene.changes());
        play(&mut scene);
        scene.restore(&changes).unwrap();
        assert!(scene.stamps().map(|(_, stamp)| stamp.point()).eq(saved), "seed {seed}");
    }
}

/// For each instance, where along x its stamps are.
fn marks(scene: &Scene) -> Vec<Vec<f64>> {
    let on = |id| scene.stamps().filter(|it| it.1.instance() == Some(id)).map(|it| it.1.point().x).collect();
    scene.instances().map(|(id, ..)| on(id)).collect()
}

fn spawn(scene: &mut Scene, name: &str) -> InstanceId {
    let prototype = scene.prototypes().next().unwrap().0;
    let id = scene.add_instance(prototype, placed([1.0, 0.0, 2.0], 0.3)).unwrap();
    scene.set_instance_name(id, name).map(|()| id).unwrap()
}

#[test]
fn stamps_find_their_instances_whatever_was_removed_or_spawned() {
    let Level { mut scene, doors, .. } = Level::new();
    scene.add_stamp(dent(0.1).within(doors[0])).unwrap();
    scene.add_stamp(dent(0.2).within(doors[1])).unwrap();
    scene.remove_instance(doors[0]).unwrap();
    // Each takes the first door's slot.
    let rocket = spawn(&mut scene, "crate");
    scene.remove_instance(rocket).unwrap();
    let spawned = spawn(&mut scene, "crate");
    scene.add_stamp(dent(0.3).within(spawned)).unwrap();
    scene.hide_instance(spawned, true).unwrap();
    let changes = scene.changes();
    assert_eq!([scene.instance_name(spawned).unwrap(), scene.instance_name(doors[1]).unwrap()], ["crate", ""]);
    refused(scene.set_instance_name(rocket, "gone"), ErrorKind::StaleHandle, "removed");

    let Level { mut scene, .. } = Level::new();
    refused(scene.restore(&changes), ErrorKind::StaleHandle, "stamp 1: instance \"crate\"");
    spawn(&mut scene, "barrel");
    spawn(&mut scene, "crate");
    scene.restore(&changes).unwrap();
    assert_eq!(marks(&scene), [vec![], vec![0.2], vec![], vec![0.3]]);

    // Once two instances share a name, the instance is identified by its number again.
    spawn(&mut scene, "crate");
    refused(scene.restore(&changes), ErrorKind::Ambiguous, "instance \"crate\"");
    assert_eq!(scene.changes().stamps[1].instance, Some(Key::Number(3)));
}

#[test]
fn stamps_that_do_not_fit_change_nothing() {
    let (mut saved, mut level) = (Level::new(), Level::new());
    saved.play(&mut Rng::with_seed(1));
    saved.scene.add_stamp(dent(1.0)).and(saved.scene.add_stamp(dent(2.0))).unwrap();
    level.shoot(&mut Rng::with_seed(0));
    let before = level.scene.changes();
    let mut check = |spoil: fn(&mut Changes), kind: ErrorKind, words: &str| {
        let mut changes = saved.scene.changes();
        spoil(&mut changes);
        refused(level.scene.restore(&changes), kind, words);
        assert_eq!(level.scene.changes(), before);
    };
    check(|it| it.stamps[1].brush = usize::MAX, ErrorKind::Corrupt, "stamp 1: brush");
    check(|it| it.stamps[1].radius = f64::NAN, ErrorKind::InvalidSetting, "stamp 1");
    check(|it| it.stamps[1].reach = -1.0, ErrorKind::InvalidSetting, "reach");
    check(|it| it.stamps[1].instance = Some(Key::Number(2)), ErrorKind::StaleHandle, "instance number 2");
    check(|it| it.brushes[0].heights.width = 0, ErrorKind::Corrupt, "brush 0");
    check(|it| it.brushes[0].heights.width = u32::MAX, ErrorKind::Corrupt, "25 values");
    check(|it| it.brushes[0].heights.values.clear(), ErrorKind::Corrupt, "0 values");
    check(|it| it.brushes[0].heights.values = vec![0.0; 300_000], ErrorKind::LimitExceeded, "brush 0");
    check(|it| it.stamps = vec![it.stamps[0].clone(); limits::STAMPS + 1], ErrorKind::LimitExceeded, "stamps");
}
