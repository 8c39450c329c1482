//! Converts a `BasreliefView` to the library's `View`.

use basrelief::View;
use basrelief::geometry::{ConvexVolume, Plane};
use basrelief::limits::{CLIP_PLANES, SHADOW_VIEWS, VISIBLE_VOLUMES};

use crate::camera::read_camera;
use crate::id_table::Ids;
use crate::ids::BasreliefPolygonId;
use crate::pointers::{optional_slice, slice};
use crate::sized;
use crate::status::{Result, flags};
use crate::view::{
    BASRELIEF_VIEW_ALL_AROUND, BASRELIEF_VIEW_NO_CULLING, BASRELIEF_VIEW_NO_DETAIL, BASRELIEF_VIEW_OCCLUSION,
    BASRELIEF_VIEW_PREFILTER, BASRELIEF_VIEW_TWO_SIDED_SHADOWS, BasreliefView,
};

fn planes(given: &[[f64; 4]]) -> Result<Vec<Plane>> {
    given.iter().map(|&[a, b, c, d]| Ok(Plane::new([a, b, c], d)?)).collect()
}

unsafe fn read_eyes(given: &BasreliefView) -> Result<View> {
    // SAFETY: by the contract.
    unsafe {
        let view: View = read_camera(given)?;
        Ok(if given.stereo.is_null() { view } else { view.stereo(&read_camera(&sized::read(given.stereo)?)?) })
    }
}

/// Adds the engine's visibility data: visible volumes and hidden polygons.
unsafe fn with_hidden(mut view: View, given: &BasreliefView, ids: &Ids) -> Result<View> {
    // SAFETY: by the contract, each array has its stated length. One element past a limit is enough for rejection.
    unsafe {
        if !given.visible_volumes.is_null() || given.visible_volume_count != 0 {
            let count: usize = given.visible_volume_count.min(VISIBLE_VOLUMES + 1);
            let volumes = slice("visible_volumes", given.visible_volumes, count)?.iter().map(|volume| {
                Ok(ConvexVolume::new(planes(slice("planes", volume.planes.cast(), volume.plane_count)?)?))
            });
            view = view.visible_volumes(volumes.collect::<Result<Vec<ConvexVolume>>>()?);
        }
        let hidden: &[BasreliefPolygonId] =
            slice("hidden_polygons", given.hidden_polygons, given.hidden_polygon_count)?;
        Ok(view.hidden_polygons(hidden.iter().filter_map(|&id| ids.polygon(id).ok())))
    }
}

pub(crate) unsafe fn read_view(given: *const BasreliefView, ids: &Ids) -> Result<View> {
    // SAFETY: by the contract.
    let given: BasreliefView = unsafe { sized::read(given)? };
    let known: u64 = BASRELIEF_VIEW_NO_DETAIL
        | BASRELIEF_VIEW_NO_CULLING
        | BASRELIEF_VIEW_OCCLUSION
        | BASRELIEF_VIEW_PREFILTER
        | BASRELIEF_VIEW_TWO_SIDED_SHADOWS
        | BASRELIEF_VIEW_ALL_AROUND;
    let has = flags("view flags", given.flags, known)?;
    // SAFETY: by the contract.
    let mut view: View = unsafe { read_eyes(&given)? }
        .pixel_error(given.pixel_error)
        .detail(!has(BASRELIEF_VIEW_NO_DETAIL))
        .culling(!has(BASRELIEF_VIEW_NO_CULLING))
        .occlusion(has(BASRELIEF_VIEW_OCCLUSION))
        .prefilter(has(BASRELIEF_VIEW_PREFILTER))
        .two_sided_shadows(has(BASRELIEF_VIEW_TWO_SIDED_SHADOWS))
        .all_around(has(BASRELIEF_VIEW_ALL_AROUND))
        .shadow_distance(given.shadow_distance)
        .channel(given.channel);
    if given.max_triangles != 0 {
        view = view.max_triangles(given.max_triangles);
    }
    if given.max_new_triangles != 0 {
        view = view.max_new_triangles(given.max_new_triangles);
    }
    // SAFETY: by the contract, each array has its stated length. One element past a limit is enough for rejection.
    unsafe {
        let clips: &[[f64; 4]] =
            slice("clip_planes", given.clip_planes.cast(), given.clip_plane_count.min(CLIP_PLANES + 1))?;
        view = planes(clips)?.into_iter().fold(view, View::clip_plane);
        view = planes(optional_slice("mirror", given.mirror.cast(), 1)?)?.into_iter().fold(view, View::reflected);
        for shadow in
            slice("shadow_views", given.shadow_views, (given.shadow_view_count as usize).min(SHADOW_VIEWS + 1))?
        {
            view = match slice("planes", shadow.planes.cast(), shadow.plane_count)? {
                [] => view.sun_shadow_view(shadow.towards_sun),
                volume => view.shadow_view(ConvexVolume::new(planes(volume)?)),
            };
        }
        with_hidden(view, &given, ids)
    }
}
