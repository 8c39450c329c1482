//! Rays against the full-resolution relief.

use basrelief::{Hit, Ray};
use common::{Fields, Outcome, Replica, list, object};
use wasm_bindgen::prelude::*;

/// Returns a `Hit`, or undefined.
#[wasm_bindgen(js_name = castRay)]
pub fn cast_ray(replica: &Replica, given: JsValue) -> Outcome<JsValue> {
    let given: Fields = Fields::new("ray", given);
    let (near, far) = (given.optional("nearDistance", Fields::number)?, given.optional("farDistance", Fields::number)?);
    let mut ray: Ray = Ray::new(given.get("origin").numbers::<3>()?, given.get("direction").numbers::<3>()?)?
        .range(near.unwrap_or(0.0), far.unwrap_or(f64::INFINITY))?;
    if given.optional("frontFacesOnly", Fields::flag)? == Some(true) {
        ray = ray.front_faces_only();
    }
    Ok(replica.scene().cast_ray(&ray).map_or(JsValue::UNDEFINED, |hit| hit_value(replica, &hit)))
}

fn hit_value(replica: &Replica, hit: &Hit) -> JsValue {
    object([
        ("distance", hit.distance().into()),
        ("position", list(hit.position().to_array())),
        ("normal", list(hit.normal().to_array())),
        ("faceNormal", list(hit.face_normal().to_array())),
        ("uv", list(hit.uv().to_array())),
        ("lightmapUv", list(hit.lightmap_uv().to_array())),
        ("owner", replica.owner(hit.polygon()).number.into()),
        ("material", replica.material_number(hit.material()).into()),
        ("polygonIndex", hit.polygon().index().into()),
    ])
}
