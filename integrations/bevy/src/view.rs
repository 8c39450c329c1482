//! From Bevy's cameras and lights to one basrelief view.

use basrelief::View;
use basrelief::geometry::{ClipSpace, ConvexVolume, Plane};
use basrelief::glam::DMat4;
use basrelief::limits::{PICTURE_SIDE, SHADOW_VIEWS};
use bevy::camera::primitives::{Frustum, Sphere};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::light::CascadeShadowConfig;
use bevy::prelude::*;

use crate::{ReliefCamera, ReliefSettings};

#[derive(QueryData)]
pub(crate) struct Eye {
    entity: Entity,
    camera: &'static Camera,
    transform: &'static GlobalTransform,
    frustum: &'static Frustum,
    marked: Has<ReliefCamera>,
}

#[derive(QueryData)]
pub(crate) struct Sun {
    light: &'static DirectionalLight,
    cascades: &'static CascadeShadowConfig,
    transform: &'static GlobalTransform,
    shown: &'static InheritedVisibility,
}

/// What needs relief beside the main camera.
enum Extra {
    /// The planes of a [`volume`] that is held at the camera's levels.
    Volume(Vec<Vec4>),
    /// Towards it, and how far its shadows are drawn.
    Sun(Vec3, f32),
    /// Its place and range.
    Lamp(Vec3, f32),
}

impl Extra {
    fn add_to(view: View, extra: Self) -> View {
        match extra {
            Self::Volume(planes) => view.extra_view(volume(planes.into_iter())),
            Self::Sun(towards, _) => view.sun_shadow_view(towards.as_dvec3().to_array()),
            Self::Lamp(place, range) => view.lamp_shadow_view(place.as_dvec3().to_array(), range.into()),
        }
    }

    /// The depth up to which it casts shadows.
    fn shadow_distance(&self) -> f32 {
        match *self {
            Self::Volume(_) => 0.0,
            Self::Sun(_, distance) => distance,
            Self::Lamp(..) => f32::INFINITY,
        }
    }
}

/// Everything that looks at the relief.
#[derive(SystemParam)]
pub(crate) struct Onlookers<'w, 's> {
    cameras: Query<'w, 's, Eye, With<Camera3d>>,
    suns: Query<'w, 's, Sun>,
    bulbs: Query<'w, 's, (&'static PointLight, &'static GlobalTransform, &'static InheritedVisibility)>,
    spots: Query<'w, 's, (&'static SpotLight, &'static GlobalTransform, &'static InheritedVisibility)>,
}

/// Each plane keeps the points where `dot(plane, (x, y, z, 1))` is not negative.
fn volume(planes: impl Iterator<Item = Vec4>) -> ConvexVolume {
    // Leaving out an unusable plane only keeps more.
    ConvexVolume::new(
        planes.filter_map(|plane| Plane::new(plane.truncate().as_dvec3().to_array(), plane.w.into()).ok()),
    )
}

impl EyeItem<'_, '_> {
    fn size(&self) -> UVec2 {
        self.camera.physical_viewport_size().filter(|_| self.camera.is_active).unwrap_or_default()
    }

    /// World units for one of depth in Bevy's view space, which takes the camera's scale.
    fn zoom(&self) -> f64 {
        self.transform.scale().z.abs().into()
    }

    /// Bevy does not clip at the far plane, which is the last.
    fn planes(&self) -> impl Iterator<Item = Vec4> {
        self.frustum.half_spaces[..5].iter().map(|half| half.normal_d())
    }

    fn view(&self) -> View {
        let widened = |matrix: Mat4| DMat4::from_cols_array(&matrix.to_cols_array().map(f64::from));
        // Inverted in `f64`, so that the eye stays where it is as the camera turns.
        let view: DMat4 = widened(self.transform.to_matrix()).inverse();
        let size: UVec2 = self.size().min(UVec2::splat(PICTURE_SIDE));
        View::from_matrices(view, widened(self.camera.clip_from_view()), ClipSpace::ZeroToOne, size.to_array())
    }
}

impl Onlookers<'_, '_> {
    /// `None` while no camera draws.
    pub fn view(&self, settings: &ReliefSettings, two_sided: bool) -> Option<View> {
        let eyes: Vec<EyeItem<'_, '_>> = self.cameras.iter().filter(|eye| eye.size().min_element() > 0).collect();
        let main = eyes.iter().max_by_key(|eye| (eye.marked, eye.size().element_product(), !eye.camera.order))?;
        let others: Vec<&EyeItem<'_, '_>> = eyes.iter().filter(|eye| eye.entity != main.entity).collect();
        // An extra view keeps back faces too.
        let kept = others.iter().copied().chain(two_sided.then_some(main));
        let mut extras: Vec<Extra> = kept.map(|eye| Extra::Volume(eye.planes().collect())).collect();
        self.add_suns(&others, &mut extras);
        self.add_lamps(main, &others, &mut extras);

        let view: View = main.view().pixel_error(settings.pixel_error.into()).detail(settings.detail);
        let view: View = settings.max_triangles.into_iter().fold(view, View::max_triangles);
        if extras.len() > SHADOW_VIEWS {
            return Some(view.culling(false));
        }
        let distance: f32 = extras.iter().map(Extra::shadow_distance).fold(0.0, f32::max);
        let view: View = view.culling(settings.culling).shadow_distance(f64::from(distance) * main.zoom());
        Some(extras.into_iter().fold(view, Extra::add_to))
    }

    /// Casters get the detail that the main camera needs of their shadows, so the `others` need volumes of their own.
    fn add_suns(&self, others: &[&EyeItem<'_, '_>], extras: &mut Vec<Extra>) {
        for sun in self.suns.iter().filter(|sun| sun.light.shadow_maps_enabled && sun.shown.get()) {
            let Some(towards) = (sun.transform.affine().matrix3.z_axis).try_normalize().map(Vec3::from) else {
                continue;
            };
            extras.push(Extra::Sun(towards, sun.cascades.bounds.last().copied().unwrap_or(0.0)));
            // A plane still bounds the casters if no ray towards the sun leaves through it.
            let bounds = |plane: &Vec4| plane.truncate().dot(towards) >= 0.0;
            extras.extend(others.iter().map(|eye| Extra::Volume(eye.planes().filter(bounds).collect())));
        }
    }

    fn add_lamps(&self, main: &EyeItem<'_, '_>, others: &[&EyeItem<'_, '_>], extras: &mut Vec<Extra>) {
        let bulbs =
            self.bulbs.iter().map(|(light, at, shown)| (light.shadow_maps_enabled && shown.get(), at, light.range));
        let spots =
            self.spots.iter().map(|(light, at, shown)| (light.shadow_maps_enabled && shown.get(), at, light.range));
        for (_, transform, radius) in bulbs.chain(spots).filter(|&(casts, _, range)| casts && range > 0.0) {
            let centre: Vec3 = transform.translation();
            let lights = |eye: &EyeItem<'_, '_>| {
                centre.is_finite() && eye.frustum.intersects_sphere(&Sphere { center: centre.into(), radius }, false)
            };
            extras.extend(lights(main).then_some(Extra::Lamp(centre, radius)));
            if others.iter().any(|eye| lights(eye)) {
                let inwards = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                extras.push(Extra::Volume(inwards.map(|normal| normal.extend(radius - normal.dot(centre))).collect()));
            }
        }
    }
}
