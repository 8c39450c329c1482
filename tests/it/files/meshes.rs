//! Meshes to files.

use basrelief::io::{MeshFormat, MeshWriter, ModelReader};
use basrelief::{ColorMap, ErrorKind, HeightMap, Mesh, Mesher};

use super::samples::*;

fn terrain() -> Mesh {
    let map = HeightMap::try_from(&hills(40, 30)).unwrap();
    Mesher::new().height_scale(7.3).cell_size([0.1, 0.7]).normals(true).uvs(true).mesh(&map).unwrap().mesh
}

fn bytes_of(writer: &MeshWriter, format: MeshFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    writer.write(format, &mut bytes).unwrap();
    bytes
}

#[test]
fn every_format_has_the_same_triangles() {
    let (mesh, folder) = (terrain(), Folder::new());
    let expected = sorted(mesh.triangles.iter().map(|corners| corners.map(|index| mesh.positions[index as usize])));
    let writer = MeshWriter::new(&mesh);
    assert_eq!(stl_triangles(&bytes_of(&writer, MeshFormat::Stl)), expected);

    let ply = bytes_of(&writer, MeshFormat::Ply);
    let start = ply.windows(11).position(|word| word == b"end_header\n").unwrap() + 11;
    let header = str::from_utf8(&ply[..start]).unwrap();
    assert!(
        header.contains(&format!("vertex {}\n", mesh.positions.len())) && header.matches("property float").count() == 8
    );
    let (vertices, faces) = ply[start..].split_at(32 * mesh.positions.len());
    let corner = |index: &[u8; 4]| floats_at(&vertices[32 * u32::from_le_bytes(*index) as usize..]);
    assert_eq!(sorted(faces.chunks(13).map(|face| [0, 1, 2].map(|k| corner(&face[1..].as_chunks().0[k])))), expected);

    for name in ["mesh.GLB", "packed.glb", "mesh.obj"] {
        writer.clone().compress(name == "packed.glb").save(folder.path(name)).unwrap();
        let model = ModelReader::new().open(folder.path(name)).unwrap();
        let corners =
            |polygon: &basrelief::Polygon| polygon.corners().map(|p| p.as_vec3().to_array()).collect::<Vec<_>>();
        assert_eq!(
            sorted(model.scene.polygons().map(|(_, polygon, _)| corners(polygon).try_into().unwrap())),
            expected
        );
        assert_eq!(model.warnings, [""; 0]);
    }
}

#[test]
fn the_colour_map_goes_with_the_mesh() {
    let (mesh, folder) = (terrain(), Folder::new());
    let color = ColorMap::from_rgba8(2, 1, [1, 2, 3, 255, 4, 5, 6, 255]).unwrap();
    for name in ["my hills.glb", "my hills.obj"] {
        MeshWriter::new(&mesh).color_map(&color).save(folder.path(name)).unwrap();
        let model = ModelReader::new().open(folder.path(name)).unwrap();
        assert_eq!(model.scene.materials().next().unwrap().1.colors().unwrap().pixels(), color.pixels());
    }
    assert_eq!(folder.names().len(), 4);
}

#[test]
fn obj_counts_v_from_the_bottom() {
    let mut mesh = Mesh::new();
    (mesh.positions, mesh.uvs, mesh.triangles) = (vec![[0.0; 3]; 3], vec![[0.5, 0.25]; 3], vec![[0, 1, 2]]);
    let text = String::from_utf8(bytes_of(&MeshWriter::new(&mesh), MeshFormat::Obj)).unwrap();
    assert!(text.ends_with("vt 0.5 0.75\nf 1/1 2/2 3/3\n"), "{text}");
}

#[test]
fn compression_loses_nothing() {
    let mesh = terrain();
    let (plain_root, plain) = unpacked(&bytes_of(&MeshWriter::new(&mesh), MeshFormat::Glb));
    let (root, packed) = unpacked(&bytes_of(&MeshWriter::new(&mesh).compress(true), MeshFormat::Glb));
    assert!(packed.len() < plain.len());
    assert_eq!(root["extensionsRequired"], root["extensionsUsed"]);
    let slice = |bytes: &[u8], view: &serde_json::Value| {
        bytes[view["byteOffset"].as_u64().unwrap() as usize..][..view["byteLength"].as_u64().unwrap() as usize].to_vec()
    };
    let original = |view: usize| slice(&plain, &plain_root["bufferViews"][view]);
    let stream = |view: usize| slice(&packed, &root["bufferViews"][view]["extensions"]["EXT_meshopt_compression"]);
    // The extension fixes these header bytes.
    assert_eq!([stream(0)[0], stream(3)[0]], [0xa0, 0xe1]);
    let positions: Vec<[u8; 12]> = meshopt::decode_vertex_buffer(&stream(0), mesh.positions.len()).unwrap();
    assert_eq!(positions.as_flattened(), original(0));
    let indices: Vec<u16> = meshopt::decode_index_buffer(&stream(3), 3 * mesh.triangles.len()).unwrap();
    let triangles =
        indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| floats_at(&positions[index as usize])));
    assert_eq!(sorted(triangles), stl_triangles(&bytes_of(&MeshWriter::new(&mesh), MeshFormat::Stl)));
}

#[test]
fn triangles_are_ordered_for_the_vertex_cache() {
    let mut mesh = terrain();
    fastrand::Rng::with_seed(5).shuffle(&mut mesh.triangles);
    let glb = gltf::Gltf::from_slice(&bytes_of(&MeshWriter::new(&mesh), MeshFormat::Glb)).unwrap();
    let primitive = glb.meshes().next().unwrap().primitives().next().unwrap();
    let indices: Vec<u32> = primitive.reader(|_| glb.blob.as_deref()).read_indices().unwrap().into_u32().collect();
    let misses = |indices: &[u32]| meshopt::analyze_vertex_cache(indices, mesh.positions.len(), 16, 0, 0).acmr;
    assert!(misses(&indices) < 0.4 * misses(mesh.triangles.as_flattened()));
}

#[test]
fn a_faulty_mesh_is_refused_and_an_empty_one_is_written() {
    let folder = Folder::new();
    let faults: [fn(&mut Mesh); 3] =
        [|mesh| mesh.triangles[0][0] = u32::MAX, |mesh| mesh.positions[0][1] = f32::NAN, |mesh| mesh.uvs.truncate(1)];
    for fault in faults {
        let mut mesh = terrain();
        fault(&mut mesh);
        assert_refused(MeshWriter::new(&mesh).save(folder.path("a.glb")), ErrorKind::InvalidPolygon, &["a.glb"]);
    }
    assert_refused(MeshWriter::new(&terrain()).save(folder.path("a.fbx")), ErrorKind::Unsupported, &["a.fbx", ".glb"]);
    assert!(folder.names().is_empty());
    assert_eq!(unpacked(&bytes_of(&MeshWriter::new(&Mesh::new()), MeshFormat::Glb)).0.get("meshes"), None);
    assert_eq!(bytes_of(&MeshWriter::new(&Mesh::new()), MeshFormat::Stl).len(), 84);
}

#[test]
fn reordering_keeps_every_corner_and_numbers_vertices_as_they_are_used() {
    let corners = |mesh: &Mesh| {
        let corner = |vertex: u32| {
            [&mesh.positions[vertex as usize][..], &mesh.normals[vertex as usize], &mesh.uvs[vertex as usize]].concat()
        };
        let mut all: Vec<String> = mesh.triangles.iter().map(|it| format!("{:?}", it.map(corner))).collect();
        all.sort();
        all
    };
    let (before, mut mesh) = (terrain(), terrain());
    mesh.reorder_for_gpu().unwrap();
    assert!(corners(&mesh) == corners(&before) && mesh.triangles != before.triangles);
    let next = mesh.triangles.as_flattened().iter().try_fold(0, |next, &it| (it <= next).then(|| next.max(it + 1)));
    assert_eq!(next, Some(mesh.positions.len() as u32));

    mesh.uvs.pop();
    assert_refused(mesh.reorder_for_gpu(), ErrorKind::InvalidPolygon, &["attribute"]);
}
