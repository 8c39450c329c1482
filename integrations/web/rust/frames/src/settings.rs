//! Views and materials, from the objects that describe them.

use basrelief::geometry::ClipSpace;
use basrelief::glam::DMat4;
use basrelief::{HeightMap, Scene, View};
use common::{Fields, Outcome, material};
use wasm_bindgen::prelude::*;

const CLIP_SPACES: &[(&str, ClipSpace)] =
    &[("minusOneToOne", ClipSpace::MinusOneToOne), ("zeroToOne", ClipSpace::ZeroToOne)];

/// Throws any error that adding this material would, except errors in its height map.
#[wasm_bindgen(js_name = checkMaterial)]
pub fn check_material(given: JsValue) -> Outcome {
    let stand_in: HeightMap = HeightMap::from_u8(2, 2, &[0; 4])?;
    Scene::new().add_material(material(&Fields::new("material", given), Some(stand_in))?)?;
    Ok(())
}

pub fn view(given: &Fields) -> Outcome<View> {
    let matrix = |name: &'static str| given.get(name).numbers().map(|columns| DMat4::from_cols_array(&columns));
    let space: ClipSpace =
        given.optional("clipSpace", |it| it.choice(CLIP_SPACES))?.unwrap_or(ClipSpace::MinusOneToOne);
    let size: [u32; 2] = given.get("size").pair(Fields::count)?;
    let mut view: View = View::from_matrices(matrix("viewMatrix")?, matrix("projectionMatrix")?, space, size);
    view = given.set(view, "pixelError", Fields::number, View::pixel_error)?;
    view = given.set(view, "maxTriangles", Fields::count, |it, count| it.max_triangles(count as usize))?;
    view = given.set(view, "detail", Fields::flag, View::detail)?;
    view = given.set(view, "surroundings", Fields::number, View::surroundings)?;
    view = given.set(view, "occlusion", Fields::flag, View::occlusion)?;
    view = given.set(view, "prefilter", Fields::flag, View::prefilter)?;
    for light in given.optional("shadowViews", |lights| lights.list(|light| Ok(light.clone())))?.unwrap_or_default() {
        view = match light.optional("towardsSun", Fields::numbers::<3>)? {
            Some(towards) => view.sun_shadow_view(towards),
            None => view.lamp_shadow_view(light.get("position").numbers::<3>()?, light.get("range").number()?),
        };
    }
    Ok(view)
}
