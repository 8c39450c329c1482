//! The ways in which an engine reads a frame: snapshots, compact patches, and custom vertex layouts.

use std::collections::HashMap;

use basrelief::glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use basrelief::raster::Renderer;
use basrelief::*;
use fastrand::Rng;

use super::instances::*;
use super::world::*;

#[test]
fn a_snapshot_stays_as_it_was_while_the_scene_and_the_tessellator_go_on() {
    let rng = &mut Rng::with_seed(1);
    let ((mut scene, ids), mut tessellator) = (field(rng, 8), quick().cache_bytes(200_000));
    let ids_of = |pieces: &mut dyn Iterator<Item = Piece>| pieces.map(|piece| piece.id()).collect::<Vec<PieceId>>();
    let describe = move |frame: &Frame| {
        let deltas = [ids_of(&mut frame.appeared()), ids_of(&mut frame.moved()), ids_of(&mut frame.switched())];
        let owners: Vec<_> = frame.pieces().map(|it| (it.polygon(), it.material(), it.previous_transform())).collect();
        (whole(frame), drawn(&mut Renderer::new(), frame), deltas, frame.removed().to_vec(), owners, frame.error())
    };
    let (material, mut taken) = (scene.materials().next().unwrap().0, Vec::new());
    for step in 0..5 {
        let frame = tessellator.frame(&scene, &onlooker(rng).view().sun_shadow_view([1.0, 1.0, 0.0])).unwrap();
        taken.push((frame.snapshot(), describe(&frame)));
        scene.write_heights(material, [step * 3, 2], 8, &[rng.f32(); 64]).unwrap();
        scene.move_instance(ids[step as usize], rigid(rng, 2.0).to_cols_array_2d()).unwrap();
        if step == 2 {
            let floor = scene.polygons().next().unwrap().0;
            scene.remove_polygon(floor).unwrap();
        }
    }
    drop((scene, tessellator));
    std::thread::spawn(move || taken.iter().for_each(|(snapshot, then)| assert!(describe(&snapshot.frame()) == *then)))
        .join()
        .unwrap();
}

/// The shader of `docs/own-engine.md`: a position and texture coordinates.
fn vertex(lattice: &[u32], loose: &[[f32; 3]], place: &PatchPlacement, number: usize) -> (Vec3, Vec2) {
    let [corner, along_column, along_row, direction, turn_column, turn_row, up] = [
        place.corner,
        place.along_column,
        place.along_row,
        place.direction,
        place.turn_column,
        place.turn_row,
        place.up,
    ]
    .map(Vec3::from);
    let (column, row, height, level) = match lattice.get(number) {
        Some(word) => {
            let (mask, level) = ((1 << place.bits) - 1, word >> (2 * place.bits));
            ((word & mask) as f32, (word >> place.bits & mask) as f32, place.step * level as f32, Some(level))
        }
        None => {
            let [column, row, rise] = loose[number - place.lattice_count as usize];
            (column, row, place.scale * rise, None)
        }
    };
    let lift = match level.filter(|_| place.is_curved == 0) {
        Some(level) => up * (level & !127) as f32 + up * (level & 127) as f32,
        None => (direction + turn_column * column + turn_row * row) * (place.low + height),
    };
    let uv = place.uv.map(|it| Vec4::from(it).dot(Vec4::new(column, row, 1.0, 0.0)));
    (corner + along_column * column + along_row * row + lift, uv.into())
}

#[test]
fn the_documented_sums_expand_a_compact_patch_bit_for_bit() {
    let (mut uploaded, mut pieces) = (HashMap::new(), 0);
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let ((scene, _), mut tessellator, origin) = (field(rng, 3), quick(), direction(rng));
        let frame = tessellator.frame(&scene, &onlooker(rng).view().pixel_error(0.4)).unwrap();
        for (piece, patch) in frame.pieces().filter_map(|piece| Some((piece, piece.patch()?))) {
            let (lattice, loose, triangles) = uploaded
                .entry(patch.key())
                .or_insert_with(|| (patch.lattice().to_vec(), patch.loose().to_vec(), patch.triangles()));
            let (place, mut mesh) = (patch.placement(origin), Mesh::new());
            piece.unplaced().expand_into(origin, &mut mesh);
            assert_eq!((lattice.len() + loose.len(), patch.bits()), (mesh.positions.len(), place.bits));
            for (number, (&position, &uv)) in mesh.positions.iter().zip(&mesh.uvs).enumerate() {
                let own = vertex(lattice, loose, &place, number);
                assert!(own.0 == position.into() && own.1.distance(uv.into()) < 1e-5, "{seed}");
            }
            let turned = triangles.iter().map(|&[a, b, c]| if place.is_flipped == 1 { [a, c, b] } else { [a, b, c] });
            assert!(turned.eq(mesh.triangles));
            pieces += 1;
        }
    }
    assert!(uploaded.len() > 100 && pieces > uploaded.len(), "{pieces} pieces of {} patches", uploaded.len());
}

#[test]
fn a_piece_in_its_own_space_and_its_transform_make_the_piece_in_the_world() {
    let rng = &mut Rng::with_seed(7);
    let ((scene, _), mut tessellator) = (field(rng, 30), quick());
    for piece in tessellator.frame(&scene, &Eye::new([3.0, 2.0, 3.0], [0.0; 3]).view().culling(false)).unwrap().pieces()
    {
        let (transform, bounds) = (DAffine3::from_cols_array_2d(&piece.transform()), piece.bounds().padded(1e-4));
        assert!(transform.matrix3.determinant() > 0.0);
        for (own, placed) in expanded(&piece.unplaced()).positions.into_iter().zip(expanded(&piece).positions) {
            let [own, placed]: [DVec3; 2] = [own, placed].map(|it| Vec3::from(it).as_dvec3());
            assert!(transform.transform_point3(own).distance(placed) < 1e-4 && bounds.contains(placed));
            assert!(piece.unplaced().bounds().padded(1e-4).contains(own));
        }
    }
}

#[test]
fn interleaved_vertices_and_short_indices_are_the_same_mesh() {
    let rng = &mut Rng::with_seed(2);
    let ((scene, _), mut tessellator) = (field(rng, 8), quick());
    let frame = tessellator.frame(&scene, &onlooker(rng).view().pixel_error(0.2).culling(false)).unwrap();
    let (mesh, count) = (whole(&frame), frame.vertex_count());
    assert!((5000..60_000).contains(&count), "{count}");

    // An odd stride and start, with bytes between the attributes that are the engine's own.
    let layout = VertexLayout::new(53).tangent(0).uv(17).position(25).normal(40);
    let (mut bytes, mut short) = (vec![0xa5_u8; 1 + 53 * count], vec![[0_u16; 3]; frame.triangle_count()]);
    frame
        .expand(&mut Buffers::interleaved(&mut bytes[1..], layout).short_triangles(&mut short).first_index(7))
        .unwrap();
    assert!(short.iter().map(|it| it.map(|index| u32::from(index) - 7)).eq(mesh.triangles.iter().copied()));
    for (at, vertex) in bytes[1..].chunks(53).enumerate() {
        let parts: [(usize, &[f32]); 4] =
            [(0, &mesh.tangents[at]), (17, &mesh.uvs[at]), (25, &mesh.positions[at]), (40, &mesh.normals[at])];
        let mut expected = [0xa5; 53];
        for (offset, numbers) in parts {
            let own: Vec<u8> = numbers.iter().flat_map(|it| it.to_ne_bytes()).collect();
            expected[offset..][..own.len()].copy_from_slice(&own);
        }
        assert_eq!(vertex, expected);
    }

    let before = bytes.clone();
    let mut refusal = |layout: VertexLayout, first: u32| {
        let mut buffers = Buffers::interleaved(&mut bytes, layout).short_triangles(&mut short).first_index(first);
        frame.expand(&mut buffers).unwrap_err().subject().to_owned()
    };
    assert_eq!(refusal(layout, 65_536 - count as u32), "range of indices");
    assert_eq!(refusal(layout.normal(36), 0), "normal offset");
    assert_eq!(refusal(layout.height_uv(usize::MAX), 0), "height UV offset");
    assert_eq!(refusal(VertexLayout::new(54).position(0), 0), "vertex buffer");
    assert_eq!(refusal(VertexLayout::new(0), 0), "vertex stride");
    assert!(bytes == before);
}
