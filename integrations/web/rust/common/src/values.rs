//! Builds plain JavaScript objects and arrays.

use js_sys::{Array, Object, Reflect};
use wasm_bindgen::JsValue;

/// A plain object.
pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JsValue)>) -> JsValue {
    let object: Object = Object::new();
    for (key, value) in fields {
        Reflect::set(&object, &key.into(), &value).ok();
    }
    object.into()
}

/// An array.
pub fn list<T: Into<JsValue>>(items: impl IntoIterator<Item = T>) -> JsValue {
    items.into_iter().map(Into::into).collect::<Array>().into()
}
