//! The decal that shows a stamp's colours, for an engine that draws frames itself.

use glam::{DAffine3, DMat3, DVec2};

use super::settings::Decal;
use crate::error::Result;
use crate::height::ColorMap;
use crate::scene::{Scene, Stamp, StampId};

impl Decal {
    /// A decal that covers a stamp and has its colours, or `None` if the stamp paints nothing. If the stamp is on an
    /// instance, the decal is fixed to that instance.
    ///
    /// The built-in renderers paint stamps themselves, and need no such decal.
    ///
    /// # Errors
    /// The handle is stale.
    pub fn of_stamp(scene: &Scene, id: StampId) -> Result<Option<Self>> {
        let kept: &Stamp = scene.stamp(id)?;
        let Some(tint) = kept.paint() else { return Ok(None) };
        let transform: DAffine3 = kept.instance().map_or(Ok(DAffine3::IDENTITY), |it| scene.transform_of(it))?;
        let (stamp, map): (Stamp, &ColorMap) = (kept.moved(&transform), kept.brush().paint());
        // Unlike a brush, a decal's picture has no border around it.
        let size: DVec2 = DVec2::new(map.width().into(), map.height().into());
        let (axes, half): (DMat3, _) = (stamp.axes(), stamp.half_size());
        let size = (half.truncate() * size / (size + 1.0)).extend(half.z + stamp.depth().abs()) * 2.0;
        let decal: Self = Self::new(stamp.point(), axes.z_axis, size).up(axes.y_axis).color_map(map.clone()).tint(tint);
        let decal: Self = decal.facing_limit_degrees(95.0);
        Ok(Some(match kept.instance() {
            Some(instance) => decal.following(instance, transform.to_cols_array_2d()),
            None => decal.off_instances(),
        }))
    }
}
