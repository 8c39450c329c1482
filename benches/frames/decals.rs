//! The cost of decals on a walk, compared with the cost of the frames themselves.

use basrelief::glam::{DVec3, dvec3};
use basrelief::{Decal, DecalId, Decals, Frame, Mesh, Ray, Tessellator};
use fastrand::Rng;

use crate::level;
use crate::scenes::{self, STEPS, Shot};
use crate::timing::milliseconds;

/// Small decals on the surfaces that the camera sees along its path.
fn marks(shot: &Shot, count: usize) -> Vec<Decal> {
    let mut rng: Rng = Rng::with_seed(1);
    let shots = std::iter::repeat_with(|| {
        let aim: DVec3 = shot.forward + DVec3::from([(); 3].map(|()| rng.f64() - 0.5)) * dvec3(2.0, 1.0, 0.0);
        shot.scene.cast_ray(&Ray::new(shot.eye + shot.flight * rng.f64(), aim).unwrap())
    });
    shots.flatten().take(count).map(|hit| Decal::new(hit.position(), hit.normal(), [0.15; 3])).collect()
}

/// One long decal along the camera's path and far beyond it.
fn road(shot: &Shot, width: f64, depth: f64) -> Vec<Decal> {
    let size: [f64; 3] = [width, 4.0 * shot.flight.length(), depth];
    vec![Decal::new((shot.eye + shot.flight).with_y(0.0), DVec3::Y, size).up(shot.flight)]
}

/// Times the second half of a walk there and back, when every patch is cached. With `is_shooting`, one decal is moved
/// in every frame.
fn walk(name: &str, shot: &Shot, tessellator: &mut Tessellator, all: &[Decal], is_shooting: bool) {
    let (mut decals, mut mesh, mut coordinates) = (Decals::new(), Mesh::new(), Vec::<[f32; 3]>::new());
    let ids: Vec<DecalId> = all.iter().map(|decal| decals.add(decal.clone()).unwrap()).collect();
    let (mut times, mut counts) = ([0.0; 4], [0; 3]);
    for step in 0..2 * STEPS {
        if step == STEPS {
            (times, counts) = Default::default();
        }
        if is_shooting {
            let index: usize = step as usize % ids.len();
            decals.set(ids[index], all[index].clone().turn_degrees(f64::from(step + 1))).unwrap();
        }
        let mut frame: Option<Frame<'_>> = None;
        let lent: &mut Tessellator = &mut *tessellator;
        times[0] += milliseconds(|| frame = Some({ lent }.frame(&shot.scene, &shot.view(step)).unwrap()));
        let frame: Frame<'_> = frame.unwrap();
        times[1] += milliseconds(|| decals.update(&frame).map(drop).unwrap());
        times[2] += milliseconds(|| frame.appeared().for_each(|piece| piece.expand_into([0.0; 3], &mut mesh)));
        let laid = decals.frame(&frame).unwrap();
        times[3] += milliseconds(|| {
            for piece in laid.appeared() {
                piece.expand_into([0.0; 3], &mut mesh);
                coordinates.clear();
                coordinates.extend(piece.coordinates());
            }
        });
        let own: [usize; 3] = [frame.piece_count(), laid.piece_count(), laid.triangle_count()];
        counts.iter_mut().zip(own).for_each(|(sum, count)| *sum += count);
    }
    let [frame, update, uploads, own_uploads] = times.map(|sum| sum / f64::from(STEPS));
    let [pieces, own_pieces, triangles] = counts.map(|sum| sum / STEPS as usize);
    println!(
        "decals, {name}: {own_pieces} pieces and {triangles} triangles on {pieces} pieces; an update takes {update:.3} ms, \
         {:.3}× the frame's {frame:.2} ms; expanding what is new {own_uploads:.3} ms, {:.3}× the frame's {uploads:.2} ms",
        update / frame,
        own_uploads / uploads
    );
}

pub fn all() {
    let (shot, tessellator): (Shot, &mut Tessellator) = (level::level(true), &mut Tessellator::new());
    let marks: Vec<Decal> = marks(&shot, 1000);
    walk("1,000 marks in the level", &shot, tessellator, &marks, false);
    walk("the same, with one moved in each frame", &shot, tessellator, &marks, true);
    walk("a carpet through the level", &shot, tessellator, &road(&shot, 1.6, 0.2), false);
    let shot: Shot = scenes::mountain();
    walk("a road across the mountain", &shot, &mut Tessellator::new(), &road(&shot, 12.0, 500.0), false);
}
