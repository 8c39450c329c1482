//! The cameras and lights that look at the relief.

use basrelief::View;
use basrelief::geometry::ClipSpace;
use basrelief::glam::DMat4;
use basrelief::limits::PICTURE_SIDE;
use bevy::camera::primitives::{Frustum, Sphere};
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::light::CascadeShadowConfig;
use bevy::prelude::*;

use super::extras::{Extra, Light, fitted};
use super::hull::Hull;
use super::receivers::Receivers;
use crate::api::{ReliefCamera, ReliefSettings};

#[derive(QueryData)]
pub(crate) struct Eye {
    entity: Entity,
    camera: &'static Camera,
    transform: &'static GlobalTransform,
    frustum: &'static Frustum,
    layers: Option<&'static RenderLayers>,
    marked: Has<ReliefCamera>,
}

#[derive(QueryData)]
pub(crate) struct Sun {
    light: &'static DirectionalLight,
    cascades: &'static CascadeShadowConfig,
    transform: &'static GlobalTransform,
    layers: Option<&'static RenderLayers>,
    shown: &'static InheritedVisibility,
}

/// The cameras and shadow-casting lights that need the relief.
#[derive(SystemParam)]
pub(crate) struct Onlookers<'w, 's> {
    receivers: Res<'w, Receivers>,
    cameras: Query<'w, 's, Eye, With<Camera3d>>,
    suns: Query<'w, 's, Sun>,
    bulbs: Query<'w, 's, (&'static PointLight, &'static GlobalTransform, &'static InheritedVisibility)>,
    spots: Query<'w, 's, (&'static SpotLight, &'static GlobalTransform, &'static InheritedVisibility)>,
}

impl EyeItem<'_, '_> {
    fn size(&self) -> UVec2 {
        self.camera.physical_viewport_size().filter(|_| self.camera.is_active).unwrap_or_default()
    }

    /// World units per unit of depth in Bevy's view space, which includes the camera's scale.
    fn zoom(&self) -> f64 {
        self.transform.scale().z.abs().into()
    }

    /// The frustum without its last plane, the far plane, at which Bevy does not clip.
    fn hull(&self) -> Hull {
        let view_from_clip: Mat4 = self.camera.clip_from_view().inverse();
        let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        // Depth is 1 at the near plane, and falls from there.
        let ends = corners.map(|corner| [1.0, 0.5].map(|depth| view_from_clip.project_point3(corner.extend(depth))));
        let ray = |[near, farther]: [Vec3; 2]| self.transform.affine().transform_vector3(farther - near).normalize();
        Hull {
            planes: self.frustum.half_spaces[..5].iter().map(|half| half.normal_d()).collect(),
            points: ends.map(|[near, _]| *self.transform * near).into(),
            rays: ends.map(ray).into(),
        }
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
    fn eyes(&self) -> impl Iterator<Item = EyeItem<'_, '_>> {
        self.cameras.iter().filter(|eye| eye.size().min_element() > 0)
    }

    fn main_eye(&self) -> Option<EyeItem<'_, '_>> {
        self.eyes().max_by_key(|eye| (eye.marked, eye.size().element_product(), !eye.camera.order))
    }

    fn casting_suns(&self) -> impl Iterator<Item = SunItem<'_, '_>> {
        self.suns.iter().filter(|sun| sun.light.shadow_maps_enabled && sun.shown.get())
    }

    /// The render layers of the main camera and the suns, for which occlusion is computed. An entity is an occluder
    /// only if all of them see it.
    pub fn occluded_layers(&self) -> Vec<&RenderLayers> {
        let all = self.main_eye().map(|eye| eye.layers).into_iter().chain(self.casting_suns().map(|sun| sun.layers));
        all.map(Option::unwrap_or_default).collect()
    }

    /// `None` while no camera draws.
    pub fn view(&self, settings: &ReliefSettings) -> Option<View> {
        let main: EyeItem<'_, '_> = self.main_eye()?;
        let others: Vec<EyeItem<'_, '_>> = self.eyes().filter(|eye| eye.entity != main.entity).collect();
        let mut extras: Vec<Extra> = others.iter().map(|eye| Extra::volume(eye.hull())).collect();
        self.add_suns(&main, &others, &mut extras);
        self.add_lamps(&main, &others, &mut extras);

        let distance: f32 = extras.iter().map(Extra::shadow_distance).fold(0.0, f32::max);
        let view: View = (main.view().pixel_error(settings.pixel_error.into()).detail(settings.detail))
            .culling(settings.culling)
            .occlusion(settings.occlusion)
            .prefilter(settings.prefilter)
            .shadow_receivers(self.receivers.0)
            .shadow_distance(f64::from(distance) * main.zoom());
        let view: View = settings.max_triangles.into_iter().fold(view, View::max_triangles);
        Some(fitted(extras, main.transform.translation()).into_iter().fold(view, Extra::add_to))
    }

    /// Casters get the detail that the main camera needs of their shadows, so the `others` need volumes of their own.
    fn add_suns(&self, main: &EyeItem<'_, '_>, others: &[EyeItem<'_, '_>], extras: &mut Vec<Extra>) {
        for sun in self.casting_suns() {
            let Some(towards) = (sun.transform.affine().matrix3.z_axis).try_normalize().map(Vec3::from) else {
                continue;
            };
            let light: Light = Light::Sun(towards, sun.cascades.bounds.last().copied().unwrap_or(0.0));
            extras.push(Extra { light: Some(light), hull: main.hull().swept(towards) });
            extras.extend(others.iter().map(|eye| Extra::volume(eye.hull().swept(towards))));
        }
    }

    fn add_lamps(&self, main: &EyeItem<'_, '_>, others: &[EyeItem<'_, '_>], extras: &mut Vec<Extra>) {
        let bulbs =
            self.bulbs.iter().map(|(light, at, shown)| (light.shadow_maps_enabled && shown.get(), at, light.range));
        let spots =
            self.spots.iter().map(|(light, at, shown)| (light.shadow_maps_enabled && shown.get(), at, light.range));
        for (_, transform, radius) in bulbs.chain(spots).filter(|&(casts, _, range)| casts && range > 0.0) {
            let centre: Vec3 = transform.translation();
            let lights = |eye: &EyeItem<'_, '_>| {
                centre.is_finite() && eye.frustum.intersects_sphere(&Sphere { center: centre.into(), radius }, false)
            };
            if lights(main) {
                extras.push(Extra { light: Some(Light::Lamp(centre, radius)), hull: Hull::cube(centre, radius) });
            }
            if others.iter().any(lights) {
                extras.push(Extra::volume(Hull::cube(centre, radius)));
            }
        }
    }
}
