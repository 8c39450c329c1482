//! A bake compared with uniform subdivision at the same measured error: one repeat of a material on a square of two
//! triangles.

use basrelief::{Baked, Baker, Effort, HeightMap, Material, MaterialId, Polygon, Scene};

use crate::Outcome;
use crate::measure::errors;
use crate::mesher::normalised;
use crate::peers::{self, Ladder};

/// As shares of the relief.
const TOLERANCES: [f64; 3] = [0.04, 0.02, 0.01];

/// Each sample is at its own column and row, where `errors` expects it.
fn square(map: &HeightMap) -> Outcome<Scene> {
    let mut scene: Scene = Scene::new();
    let material: MaterialId = scene.add_material(Material::new(map.clone()).height_scale(1.0).midlevel(0.0))?;
    let (width, height) = (f64::from(map.width()), f64::from(map.height()));
    for half in [[[0.0, 0.0], [0.0, height], [width, height]], [[0.0, 0.0], [width, height], [width, 0.0]]] {
        let uvs: [[f64; 2]; 3] = half.map(|[x, z]| [(x + 0.5) / width, (z + 0.5) / height]);
        scene.add_polygon(Polygon::new(half.map(|[x, z]| [x, 0.0, z])).uvs(uvs), material)?;
    }
    Ok(scene)
}

pub fn print_table(maps: &[(String, HeightMap)]) -> Outcome {
    println!("\n| Material | Tolerance | Uniform subdivision | Bake at `balanced` | Share | Bake at `best` | Share |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, map) in maps {
        let (map, relief) = normalised(name, map)?;
        let scene: Scene = square(&map)?;
        let (width, height) = (map.width(), map.height());
        let repeat = |x: u32, z: u32| map.get(x % width, z % height).unwrap_or(f32::NAN);
        let ground: HeightMap = HeightMap::from_fn(width + 1, height + 1, repeat)?;
        let mut uniform = Ladder::new(&ground, |share| peers::uniform(&ground, share));
        for share in TOLERANCES {
            let (mut counts, mut largest): (Vec<usize>, f64) = (Vec::new(), 0.0);
            for effort in [Effort::Balanced, Effort::Best] {
                let baked: Baked = Baker::new().effort(effort).tolerance(share * relief).bake(&scene)?;
                let measured =
                    baked.meshes().map(|(_, mesh)| errors(&ground, &mesh.positions, &mesh.triangles).largest);
                largest = measured.fold(largest, f64::max);
                counts.push(baked.triangle_count());
            }
            let peer: usize = uniform.fewest_within(largest).triangles;
            let cells = counts.iter().map(|&count| format!(" {count} | {:.3} |", count as f64 / peer as f64));
            println!("| {name} | {}% | {peer} |{}", share * 100.0, cells.collect::<String>());
        }
    }
    Ok(())
}
