//! The scene's materials, shared by entities with equal settings.

use std::sync::Arc;

use basrelief::{HeightMap, Layer, Layers, Material, MaterialId, Scene, Wrap};
use bevy::image::ImageAddressMode;
use bevy::math::Affine2;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use crate::api::{Relief, ReliefLayer};
use crate::maps::{Edit, HeightMaps};

/// All the settings that define one of the scene's materials.
#[derive(Clone, PartialEq)]
pub(crate) struct Formula {
    pub relief: Relief,
    pub uv_transform: Affine2,
    pub is_double_sided: bool,
    pub is_see_through: bool,
    /// Distinguishes the members of one instance, since a distant instance has one piece for each material.
    pub copy: usize,
}

/// One of the scene's materials. It stays in the scene while it is referenced.
pub(crate) struct Stuff {
    pub formula: Formula,
    pub id: MaterialId,
}

pub(crate) fn wrap_of(relief: &Relief) -> [Wrap; 2] {
    relief.address_mode.map(|mode| match mode {
        ImageAddressMode::Repeat => Wrap::Repeat,
        ImageAddressMode::MirrorRepeat => Wrap::Mirror,
        ImageAddressMode::ClampToEdge | ImageAddressMode::ClampToBorder => Wrap::Clamp,
    })
}

fn layer(given: &ReliefLayer, maps: &HeightMaps) -> Option<Layer> {
    let mut layer: Layer =
        Layer::new(maps.get(given.height_map.id())?.clone(), given.repeat.into(), given.depth.into());
    if let Some(weights) = &given.weights {
        layer = layer.weights(maps.get(weights.id())?.clone());
    }
    if let Some([from, to, blend]) = given.slopes {
        layer = layer.slopes(from.into(), to.into(), blend.into());
    }
    if let Some([from, to, blend]) = given.altitudes {
        layer = layer.altitudes(from.into(), to.into(), blend.into());
    }
    Some(layer)
}

impl Formula {
    /// `None` if a map is missing.
    fn material(&self, maps: &HeightMaps) -> Option<Material> {
        let (relief, [wrap_u, wrap_v]) = (&self.relief, wrap_of(&self.relief));
        let mut material: Material = match relief.base() {
            Some(image) if relief.terrain => Material::terrain(maps.get(image)?.clone()),
            Some(image) => Material::new(maps.get(image)?.clone()),
            None => Material::plain(),
        };
        if let Some(given) = &relief.layers {
            let list: Vec<Layer> = given.list.iter().map(|it| layer(it, maps)).collect::<Option<_>>()?;
            let layers: Layers = Layers::new(given.size.as_dvec2().to_array(), list);
            material = material.layers(given.softness.into_iter().fold(layers, Layers::blend_by_height));
        }
        let [uu, uv, vu, vv, u, v] = self.uv_transform.to_cols_array().map(f64::from);
        let material: Material = material.height_scale(relief.height_scale.into()).midlevel(relief.midlevel.into());
        let material: Material = material.wrap_each(wrap_u, wrap_v).height_uv_transform([uu, uv], [vu, vv], [u, v]);
        Some(material.double_sided(self.is_double_sided).see_through(self.is_see_through))
    }
}

impl Stuff {
    /// Applies an edit. `None` if it cannot be applied in place, and the material must be rebuilt.
    fn write(&self, scene: &mut Scene, Edit { image, rect, values }: &Edit) -> Option<()> {
        let (relief, corner) = (&self.formula.relief, rect.min.to_array());
        if relief.base() == Some(*image) {
            scene.write_heights(self.id, corner, rect.width(), values).ok()?;
        }
        for (index, layer) in relief.layers.iter().flat_map(|layers| &layers.list).enumerate() {
            if layer.height_map.id() == *image {
                return None;
            } else if layer.weights.as_ref().map(Handle::id) == Some(*image) {
                scene.write_weights(self.id, index, corner, rect.width(), values).ok()?;
            }
        }
        Some(())
    }

    /// The greatest distance of the relief from the plain mesh, excluding stamps.
    pub fn reach(&self, scene: &Scene) -> f64 {
        let Ok(material) = scene.material(self.id) else { return 0.0 };
        let around = |map: &HeightMap, middle: f64| {
            map.range().into_iter().flatten().map(|end| (f64::from(end) - middle).abs()).fold(0.0, f64::max)
        };
        let base: f64 = material.heights().map_or(0.0, |map| around(map, material.get_midlevel()) * material.scale());
        let layers = material.get_layers().into_iter().flat_map(Layers::as_slice);
        layers.fold(base.abs(), |sum, layer| sum + around(layer.heights(), 0.5) * layer.depth().abs())
    }
}

#[derive(Default)]
pub(crate) struct Materials {
    current: Vec<Arc<Stuff>>,
    /// Materials whose maps were replaced. Their surfaces must be rebuilt.
    outdated: Vec<Arc<Stuff>>,
}

impl Materials {
    pub fn get_or_add(&mut self, scene: &mut Scene, formula: Formula, maps: &HeightMaps) -> Result<Arc<Stuff>, String> {
        if let Some(known) = self.current.iter().find(|stuff| stuff.formula == formula) {
            return Ok(Arc::clone(known));
        }
        let material: Material = formula.material(maps).ok_or("a map has gone; keep a handle of it")?;
        let id: MaterialId = scene.add_material(material).map_err(|error| error.to_string())?;
        let stuff: Arc<Stuff> = Arc::new(Stuff { formula, id });
        self.current.push(Arc::clone(&stuff));
        Ok(stuff)
    }

    /// Applies the map edits in place, so that patches elsewhere stay valid.
    pub fn follow(&mut self, scene: &mut Scene, maps: &HeightMaps) {
        if maps.edits.is_empty() && maps.replaced.is_empty() {
            return;
        }
        self.outdated.extend(self.current.extract_if(.., |stuff| {
            stuff.formula.relief.maps().any(|image| maps.replaced.contains(&image))
                || maps.edits.iter().any(|edit| stuff.write(scene, edit).is_none())
        }));
    }

    pub fn is_outdated(&self, stuff: &Arc<Stuff>) -> bool {
        self.outdated.iter().any(|it| Arc::ptr_eq(it, stuff))
    }

    /// Drops unreferenced materials, and the maps that no material uses.
    pub fn sweep(&mut self, scene: &mut Scene, maps: &mut HeightMaps) {
        for list in [&mut self.current, &mut self.outdated] {
            list.retain(|stuff| Arc::strong_count(stuff) > 1 || scene.remove_material(stuff.id).is_err());
        }
        maps.keep_only(&self.current.iter().flat_map(|it| it.formula.relief.maps()).collect::<HashSet<_>>());
    }
}
