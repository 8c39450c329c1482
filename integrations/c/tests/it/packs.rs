//! Packs.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use basrelief::{CacheStats, Effort, Material, Mesh, Pack, Packer, Tessellator};
use basrelief_c::*;

use crate::calls::{Wall, defaults, filled, made, ok, refused, view};
use crate::reference::{camera, map, wall};

fn wanted() -> Pack {
    Packer::new().effort(Effort::Fast).finest(0.02).pack([&Material::new(map())]).unwrap()
}

unsafe extern "C" fn note(context: *mut c_void, share: f64) {
    unsafe { &*context.cast::<Mutex<Vec<f64>>>() }.lock().unwrap().push(share);
}

#[test]
fn a_pack_is_built_shipped_added_and_removed() {
    let (mut own, wanted, shares): (Wall, Pack, Mutex<Vec<f64>>) = (Wall::new(), wanted(), Mutex::default());
    let settings = BasreliefPackSettings {
        finest: 0.02,
        effort: BASRELIEF_EFFORT_FAST,
        progress: Some(note),
        progress_context: (&raw const shares).cast_mut().cast(),
        ..defaults(basrelief_pack_settings_init)
    };
    let built = made(|out| unsafe { basrelief_pack_from_scene(Some(&own.scene), &settings, out) });
    let info: BasreliefPackInfo = filled(|out, size| unsafe { basrelief_pack_info(Some(&built), out, size) });
    assert!(unsafe { std::slice::from_raw_parts(info.bytes, info.byte_count) } == wanted.as_bytes());
    assert_eq!((info.mesh_count, info.triangle_count), (wanted.mesh_count(), wanted.triangle_count()));
    assert!(shares.lock().unwrap().contains(&1.0));

    let loaded = made(|out| unsafe { basrelief_pack_from_bytes(info.bytes.cast(), info.byte_count, out) });
    ok(basrelief_tessellator_add_pack(Some(&mut own.tessellator), Some(&loaded)));
    basrelief_pack_free(Some(loaded));
    let (mut tessellator, mut mesh): (Tessellator, Mesh) = Default::default();
    tessellator.add_pack(&wanted);
    tessellator.frame(&wall(), &camera()).unwrap().expand_into(&mut mesh);
    assert!(own.expanded(&view()) == mesh);
    let stats = |own: &mut Wall| -> BasreliefCacheStats {
        filled(|out, size| unsafe { basrelief_tessellator_cache_stats(Some(&mut own.tessellator), out, size) })
    };
    let (CacheStats { unpacked, meshed, .. }, given) = (tessellator.cache_stats(), stats(&mut own));
    assert!(
        (given.unpacked, given.meshed) == (unpacked, meshed) && unpacked > 0 && given.pack_bytes >= info.byte_count
    );

    ok(basrelief_tessellator_remove_pack(Some(&mut own.tessellator), Some(&built)));
    assert!(own.expanded(&view()) == Wall::new().expanded(&view()) && stats(&mut own).pack_bytes == 0);
}

#[test]
fn a_bad_pack_is_refused() {
    let (good, mut own): (Vec<u8>, Wall) = (wanted().as_bytes().to_vec(), Wall::new());
    let mut flipped: Vec<u8> = good.clone();
    flipped[good.len() / 2] ^= 1;
    for (bytes, count, status, subject) in [
        (flipped.as_ptr(), good.len(), BASRELIEF_ERROR_CORRUPT, "damaged"),
        (good.as_ptr(), good.len() - 1, BASRELIEF_ERROR_CORRUPT, "pack"),
        (null(), 0, BASRELIEF_ERROR_CORRUPT, "pack"),
        (null(), 100, BASRELIEF_ERROR_ARGUMENT, "bytes"),
        (good.as_ptr(), usize::MAX, BASRELIEF_ERROR_LIMIT, "pack"),
    ] {
        refused(unsafe { basrelief_pack_from_bytes(bytes.cast(), count, Some(&mut null_mut())) }, status, subject);
    }
    let settings = BasreliefPackSettings { finest: -1.0, ..defaults(basrelief_pack_settings_init) };
    let status = unsafe { basrelief_pack_from_scene(Some(&own.scene), &settings, Some(&mut null_mut())) };
    refused(status, BASRELIEF_ERROR_SETTING, "finest");
    refused(basrelief_tessellator_add_pack(Some(&mut own.tessellator), None), BASRELIEF_ERROR_ARGUMENT, "pack");
    assert!(own.frame(&view()).1.triangle_count > 2);
}
