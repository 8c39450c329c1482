//! The positions of a frame's patches, on one thread: by the library's tables, by a matrix product from vertices of the
//! same size, and by copying positions that were stored whole.

use basrelief::glam::{Affine3A, UVec3, Vec3, Vec3A};
use basrelief::{Buffers, Frame, Piece, Tessellator};
use criterion::{Criterion, Throughput};

use crate::{group, scenes};

/// Smaller pieces are seams, or are expanded without tables.
const FEWEST_VERTICES: usize = 256;
/// A packed vertex has 9, 9 and 14 bits.
const LAST: UVec3 = UVec3::new(511, 511, 16_383);

struct Stored {
    positions: Vec<[f32; 3]>,
    packed: Vec<u32>,
    matrix: Affine3A,
}

impl Stored {
    fn new(piece: &Piece<'_>) -> Self {
        let mut positions: Vec<[f32; 3]> = vec![[0.0; 3]; piece.vertex_count()];
        piece.expand(&mut Buffers::without_triangles(&mut positions)).unwrap();
        let (low, high) = (piece.bounds().min().as_vec3(), piece.bounds().max().as_vec3());
        let step: Vec3 = (high - low) / LAST.as_vec3();
        let pack = |position: &[f32; 3]| -> u32 {
            let cell: UVec3 = ((Vec3::from(*position) - low) / step).as_uvec3().min(LAST);
            cell.x | cell.y << 9 | cell.z << 18
        };
        let matrix: Affine3A = Affine3A::from_translation(low) * Affine3A::from_scale(step);
        Self { packed: positions.iter().map(pack).collect(), positions, matrix }
    }

    fn multiply(&self, out: &mut [[f32; 3]]) {
        for (position, packed) in out.iter_mut().zip(&self.packed) {
            let cell: Vec3A = Vec3A::new((packed & 511) as f32, (packed >> 9 & 511) as f32, (packed >> 18) as f32);
            *position = self.matrix.transform_point3a(cell).into();
        }
    }
}

fn write_all(stored: &[Stored], mut out: &mut [[f32; 3]], write: impl Fn(&Stored, &mut [[f32; 3]])) {
    stored.iter().for_each(|piece| write(piece, out.split_off_mut(..piece.packed.len()).unwrap()));
}

pub fn compare(criterion: &mut Criterion) {
    let (shot, mut tessellator) = (scenes::mountain(), Tessellator::new());
    let frame: Frame<'_> = tessellator.frame(&shot.scene, &shot.view(0).pixel_error(0.25)).unwrap();
    let pieces: Vec<Piece<'_>> = frame.pieces().filter(|piece| piece.vertex_count() >= FEWEST_VERTICES).collect();
    let stored: Vec<Stored> = pieces.iter().map(Stored::new).collect();
    let mut out: Vec<[f32; 3]> = stored.iter().flat_map(|piece| piece.positions.clone()).collect();
    println!("expansion: {} vertices in {} pieces", out.len(), pieces.len());

    let mut group = group(criterion, "expansion");
    group.throughput(Throughput::Elements(out.len() as u64));
    group.bench_function("tables", |bencher| {
        bencher.iter(|| {
            let mut buffers: Buffers<'_> = Buffers::without_triangles(&mut out);
            pieces.iter().for_each(|piece| piece.expand(&mut buffers).unwrap());
        })
    });
    group.bench_function("matrix", |bencher| bencher.iter(|| write_all(&stored, &mut out, Stored::multiply)));
    group.bench_function("copy", |bencher| {
        bencher.iter(|| write_all(&stored, &mut out, |piece, out| out.copy_from_slice(&piece.positions)))
    });
    group.finish();
}
