//! Images generated from users' maps. They are shared, updated after edits, and freed with their last material.

use bevy::ecs::system::SystemParam;
use bevy::image::{ImageAddressMode, ImageSampler};
use bevy::math::FloatOrd;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;

use super::layer_maps::{self, Picture};
use super::mips::{self, Texel};
use super::normal_map::NormalMapKey;
use crate::api::ReliefStats;
use crate::maps::{Edit, HeightMaps, Region, Texels};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    Normals(NormalMapKey),
    /// A texture array of maps' raw values.
    Samples(Vec<AssetId<Image>>),
    /// A texture array of layers' normals and heights. Each entry has the layer's depth divided by its repeat.
    Details(Vec<(AssetId<Image>, FloatOrd)>),
    Colors(Vec<AssetId<Image>>),
    /// White, with the brush's absolute value as alpha.
    Cover(AssetId<Image>),
}

#[derive(Resource, Default)]
pub(crate) struct DerivedImages {
    /// The anisotropy of the app's default sampler.
    anisotropy: u16,
    made: HashMap<Recipe, AssetId<Image>>,
    /// An image was invalidated in this frame, so materials must request their images again.
    is_outdated: bool,
}

#[derive(SystemParam)]
pub(crate) struct Derived<'w> {
    cache: ResMut<'w, DerivedImages>,
    images: ResMut<'w, Assets<Image>>,
    maps: Res<'w, HeightMaps>,
    stats: ResMut<'w, ReliefStats>,
}

impl Recipe {
    fn make(&self, maps: &HeightMaps, images: &Assets<Image>) -> Option<Image> {
        Some(match self {
            Self::Normals(key) => key.image(maps.get(key.image)?)?,
            Self::Samples(list) => {
                layer_maps::samples(&list.iter().map(|&id| maps.get(id)).collect::<Option<Vec<_>>>()?)
            }
            Self::Details(list) => {
                let pictures = list.iter().map(|&(id, steepness)| Picture::of_detail(maps.get(id)?, steepness.0));
                layer_maps::repeating(pictures.collect::<Option<_>>()?, TextureFormat::Rgba8Unorm)
            }
            Self::Colors(list) => {
                let pictures = list.iter().map(|&id| Some(Picture::of_colors(id, images.get(id)?)));
                layer_maps::repeating(pictures.collect::<Option<_>>()?, TextureFormat::Rgba8UnormSrgb)
            }
            Self::Cover(brush) => {
                let (texels, bytes) = Texels::of(images.get(*brush)?).ok()?;
                let cover = |value: f32| [255, 255, 255, (value.abs() * 255.0 + 0.5) as u8];
                let picture: Vec<Texel> = texels.read(bytes, texels.all()).into_iter().map(cover).collect();
                mips::chained(
                    texels.size,
                    &[picture],
                    TextureFormat::Rgba8UnormSrgb,
                    [ImageAddressMode::ClampToEdge; 2],
                )
            }
        })
    }

    /// Whether a source image has changed in a way that `mend` cannot apply.
    fn is_outdated(&self, maps: &HeightMaps) -> bool {
        match self {
            Self::Normals(key) => maps.replaced.contains(&key.image),
            Self::Samples(list) => list.iter().any(|id| maps.replaced.contains(id)),
            Self::Details(list) => list.iter().any(|&(id, _)| maps.has_changed(id)),
            Self::Colors(list) => list.iter().any(|&id| maps.has_changed(id)),
            Self::Cover(brush) => maps.has_changed(*brush),
        }
    }

    /// Applies an edit to the generated image, and returns the regions that were written.
    fn mend(&self, (id, image): (AssetId<Image>, &mut Image), maps: &HeightMaps, edit: &Edit) -> Vec<Region> {
        match self {
            Self::Normals(key) if key.image == edit.image => {
                maps.get(key.image).map_or(Vec::new(), |map| key.mend((id, image), map, edit.rect))
            }
            Self::Samples(list) => {
                let layers = (0..).zip(list).filter(|&(_, &source)| source == edit.image);
                let texels = || layer_maps::sample_texels(edit.values.iter().copied());
                let regions = layers.map(|(layer, _)| Region { image: id, layer, level: 0, rect: edit.rect });
                regions.flat_map(|region| mips::write(image, region, &texels())).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl DerivedImages {
    pub fn new(app: &App) -> Self {
        let samplers = app.get_added_plugins::<ImagePlugin>().into_iter().map(|plugin| &plugin.default_sampler);
        Self { anisotropy: samplers.map(|sampler| sampler.anisotropy_clamp).fold(1, u16::max), ..default() }
    }
}

impl Derived<'_> {
    pub(super) fn get(&mut self, recipe: Recipe) -> Option<Handle<Image>> {
        if let Some(known) = self.cache.made.get(&recipe).and_then(|&id| self.images.get_strong_handle(id)) {
            return Some(known);
        }
        let mut image: Image = recipe.make(&self.maps, &self.images)?;
        if let ImageSampler::Descriptor(sampler) = &mut image.sampler {
            sampler.anisotropy_clamp = self.cache.anisotropy;
        }
        self.stats.uploaded_texels += image.data.as_ref().map_or(0, |data| data.len() / size_of::<Texel>());
        let handle: Handle<Image> = self.images.add(image);
        self.cache.made.insert(recipe, handle.id());
        Some(handle)
    }

    pub(super) fn is_outdated(&self) -> bool {
        self.cache.is_outdated
    }
}

pub(crate) fn mend_images(derived: Derived, mut regions: MessageWriter<Region>) {
    let Derived { mut cache, mut images, maps, mut stats } = derived;
    cache.made.retain(|_, &mut id| images.contains(id));
    cache.is_outdated = cache.made.extract_if(|recipe, _| recipe.is_outdated(&maps)).count() > 0;
    for (edit, (recipe, &id)) in maps.edits.iter().flat_map(|edit| cache.made.iter().map(move |made| (edit, made))) {
        for region in images.get_mut_untracked(id).map_or(Vec::new(), |image| recipe.mend((id, image), &maps, edit)) {
            stats.uploaded_texels += region.rect.size().element_product() as usize;
            regions.write(region);
        }
    }
}
