//! Interleaved vertices, short indices and compact patches.

use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use basrelief::{Baker, Mesh, Piece, Scene, Tessellator};
use basrelief_c::*;

use crate::calls::{Wall, defaults, filled, made, ok, piece_at, refused, view};
use crate::reference::{camera, expanded, wall};

/// It starts and ends with bytes that are not the library's.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Vertex {
    color: u32,
    uv: [f32; 2],
    tangent: [f32; 4],
    position: [f32; 3],
    normal: [f32; 3],
    bone: u32,
}

const BLANK: Vertex =
    Vertex { color: 7, uv: [0.0; 2], tangent: [0.0; 4], position: [0.0; 3], normal: [0.0; 3], bone: 9 };

fn interleaved(vertices: &mut [Vertex], triangles: &mut [[u16; 3]]) -> BasreliefBuffers {
    let first: *mut Vertex = vertices.as_mut_ptr();
    unsafe {
        BasreliefBuffers {
            vertex_capacity: vertices.len(),
            triangle_capacity: triangles.len(),
            vertices: first.cast(),
            vertex_stride: size_of::<Vertex>(),
            positions: (&raw mut (*first).position).cast(),
            normals: (&raw mut (*first).normal).cast(),
            uvs: (&raw mut (*first).uv).cast(),
            tangents: (&raw mut (*first).tangent).cast(),
            short_indices: triangles.as_mut_ptr().cast(),
            first_index: 10,
            ..defaults(basrelief_buffers_init)
        }
    }
}

#[track_caller]
fn assert_writes(wanted: &Mesh, write: impl Fn(&BasreliefBuffers) -> BasreliefStatus) {
    let (mut vertices, mut triangles) = (vec![BLANK; wanted.positions.len() + 1], vec![[0; 3]; wanted.triangles.len()]);
    let good: BasreliefBuffers = interleaved(&mut vertices, &mut triangles);
    let last_first: u64 = (usize::from(u16::MAX) - wanted.positions.len()) as u64;
    for (buffers, status, subject) in [
        (BasreliefBuffers { vertex_stride: 0, ..good }, BASRELIEF_ERROR_ARGUMENT, "vertex_stride"),
        (BasreliefBuffers { vertices: null_mut(), ..good }, BASRELIEF_ERROR_ARGUMENT, "vertices"),
        (BasreliefBuffers { vertex_stride: usize::MAX, ..good }, BASRELIEF_ERROR_ARGUMENT, "vertices"),
        (BasreliefBuffers { vertex_stride: 48, ..good }, BASRELIEF_ERROR_ARGUMENT, "normals"),
        (BasreliefBuffers { uvs: good.uvs.wrapping_sub(2), ..good }, BASRELIEF_ERROR_ARGUMENT, "uvs"),
        (BasreliefBuffers { uvs: good.uvs.wrapping_add(1), ..good }, BASRELIEF_ERROR_ARGUMENT, "overlaps"),
        (BasreliefBuffers { short_indices: good.vertices.cast(), ..good }, BASRELIEF_ERROR_ARGUMENT, "overlaps"),
        (BasreliefBuffers { first_index: last_first + 1, ..good }, BASRELIEF_ERROR_SETTING, "16 bits"),
        (BasreliefBuffers { flags: BASRELIEF_BUFFERS_UNPLACED, ..good }, BASRELIEF_ERROR_ARGUMENT, "only a piece"),
        (BasreliefBuffers { flags: 2, ..good }, BASRELIEF_ERROR_UNSUPPORTED, "buffers flags"),
    ] {
        refused(write(&buffers), status, subject);
    }
    ok(write(&BasreliefBuffers { first_index: last_first, ..good }));
    ok(write(&good));
    let vertex = |it: usize| Vertex {
        uv: wanted.uvs[it],
        tangent: wanted.tangents[it],
        position: wanted.positions[it],
        normal: wanted.normals[it],
        ..BLANK
    };
    assert!(vertices.into_iter().eq((0..wanted.positions.len()).map(vertex).chain([BLANK])));
    assert!(triangles.into_iter().eq(wanted.triangles.iter().map(|triangle| triangle.map(|it| it as u16 + 10))));
}

#[test]
fn a_frame_and_a_mesh_fill_an_engines_own_vertices() {
    let mut own: Wall = Wall::new();
    let frame: Box<BasreliefFrame> = own.frame(&view()).0;
    assert_writes(&expanded(&wall(), &camera()), |buffers| unsafe { basrelief_frame_expand(Some(&frame), buffers) });

    let settings = BasreliefBakeSettings { max_triangles: 300, ..defaults(basrelief_bake_settings_init) };
    let mesh = made(|out| unsafe { basrelief_mesh_from_scene(Some(&own.scene), &settings, out) });
    let (_, wanted) = Baker::new().max_triangles(300).bake(&wall()).unwrap().into_meshes().next().unwrap();
    assert_writes(&wanted, |buffers| unsafe { basrelief_mesh_copy_part(Some(&mesh), 0, buffers) });
}

fn words<T>(placement: &T) -> [u32; 52] {
    assert_eq!(size_of::<T>(), 13 * 16);
    unsafe { std::mem::transmute_copy(placement) }
}

#[test]
fn compact_patches_are_the_librarys() {
    let (mut own, scene, mut tessellator): (Wall, Scene, Tessellator) = (Wall::new(), wall(), Tessellator::new());
    let (frame, origin): (Box<BasreliefFrame>, [f64; 3]) = (own.frame(&view()).0, [1.0, 2.0, 3.0]);
    let pieces: Vec<Piece<'_>> = tessellator.frame(&scene, &camera()).unwrap().appeared().collect();
    let describe = |index, origin, out, size| unsafe { basrelief_frame_patch(Some(&frame), index, origin, out, size) };
    let (mut unused, size) = (MaybeUninit::<BasreliefCompactPatch>::uninit(), size_of::<BasreliefCompactPatch>());
    for (index, piece) in pieces.iter().enumerate() {
        assert_eq!(piece_at(&frame, index).is_patch == 1, piece.patch().is_some());
        let Some(wanted) = piece.patch() else {
            refused(describe(index, null(), unused.as_mut_ptr(), size), BASRELIEF_ERROR_ARGUMENT, "not a patch");
            continue;
        };
        refused(describe(index, [f64::NAN; 3].as_ptr(), unused.as_mut_ptr(), size), BASRELIEF_ERROR_SETTING, "origin");
        for (given, origin) in [(origin.as_ptr(), origin), (null(), [0.0; 3])] {
            let patch: BasreliefCompactPatch = filled(|out, size| describe(index, given, out, size));
            assert_eq!(u128::from(patch.key[1]) << 64 | u128::from(patch.key[0]), wanted.key());
            assert_eq!(words(&patch.placement), words(&wanted.placement(origin)));
            assert_eq!(unsafe { std::slice::from_raw_parts(patch.lattice, patch.lattice_count) }, wanted.lattice());
            let loose: &[f32] = unsafe { std::slice::from_raw_parts(patch.loose, 3 * patch.loose_count) };
            assert_eq!(loose, wanted.loose().as_flattened());
        }
        let mut triangles: Vec<[u32; 3]> = vec![[0; 3]; piece.triangle_count()];
        let mut copy =
            |room| unsafe { basrelief_frame_patch_triangles(Some(&frame), index, triangles.as_mut_ptr().cast(), room) };
        refused(copy(piece.triangle_count() - 1), BASRELIEF_ERROR_CAPACITY, "triangle_capacity");
        ok(copy(piece.triangle_count()));
        assert_eq!(triangles, wanted.triangles());
    }
    assert!(pieces.iter().any(|it| it.patch().is_some()) && pieces.iter().any(|it| it.patch().is_none()));
}
