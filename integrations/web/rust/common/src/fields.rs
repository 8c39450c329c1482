//! Reads and validates untyped JavaScript values.

use basrelief::ErrorKind;
use js_sys::{Array, Float32Array, Float64Array, Reflect, Uint32Array};
use wasm_bindgen::{JsCast, JsValue};

use crate::{Failure, Outcome};

/// An object, or one field of it. Each getter fails on a value of another type, and names the field.
#[derive(Clone)]
pub struct Fields {
    name: &'static str,
    value: JsValue,
}

impl Fields {
    /// `name` is the subject of error messages.
    pub fn new(name: &'static str, value: JsValue) -> Self {
        Self { name, value }
    }

    /// A required field.
    pub fn get(&self, name: &'static str) -> Self {
        Self { name, value: Reflect::get(&self.value, &name.into()).unwrap_or_default() }
    }

    /// `None` if the value is undefined or null.
    pub fn given(self) -> Option<Self> {
        (!self.value.is_null_or_undefined()).then_some(self)
    }

    /// An optional field, converted by `read`.
    pub fn optional<T>(&self, name: &'static str, read: impl FnOnce(&Self) -> Outcome<T>) -> Outcome<Option<T>> {
        self.get(name).given().as_ref().map(read).transpose()
    }

    /// Calls a builder's `method` with a field, if the field is present.
    pub fn set<B, T>(
        &self,
        builder: B,
        name: &'static str,
        read: impl FnOnce(&Self) -> Outcome<T>,
        method: impl FnOnce(B, T) -> B,
    ) -> Outcome<B> {
        Ok(match self.optional(name, read)? {
            Some(value) => method(builder, value),
            None => builder,
        })
    }

    /// The failure for a value that is not `wanted`.
    pub fn refusal(&self, wanted: &str) -> Failure {
        let cause: &str = if self.value.is_undefined() { "it is missing" } else { "it is not usable" };
        Failure::new(ErrorKind::InvalidSetting, self.name, cause, format!("give {wanted}"))
    }

    /// The value, if it is an instance of that class.
    pub fn instance<T: JsCast>(&self) -> Option<&T> {
        self.value.dyn_ref()
    }

    /// Any number.
    pub fn number(&self) -> Outcome<f64> {
        self.value.as_f64().ok_or_else(|| self.refusal("a number"))
    }

    /// A whole number that fits in `u32`.
    pub fn count(&self) -> Outcome<u32> {
        let whole = self.value.as_f64().filter(|&number| f64::from(number as u32) == number);
        whole.map(|number| number as u32).ok_or_else(|| self.refusal("a whole number from 0 to 4,294,967,295"))
    }

    /// `true` or `false`.
    pub fn flag(&self) -> Outcome<bool> {
        self.value.as_bool().ok_or_else(|| self.refusal("true or false"))
    }

    /// A string.
    pub fn text(&self) -> Outcome<String> {
        self.value.as_string().ok_or_else(|| self.refusal("a string"))
    }

    /// The value in `choices` that the string names.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Outcome<T> {
        let text: Option<String> = self.value.as_string();
        let found = choices.iter().find(|(name, _)| Some(*name) == text.as_deref());
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<String> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
            self.refusal(&format!("one of {}", names.join(", ")))
        })
    }

    /// Each item of an array.
    pub fn list<T>(&self, read: impl Fn(&Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let items: &Array = self.instance().ok_or_else(|| self.refusal("an array"))?;
        items.iter().map(|value| read(&Self { name: self.name, value })).collect()
    }

    /// One value for both axes, or an array of two.
    pub fn pair<T: Copy>(&self, read: impl Fn(&Self) -> Outcome<T>) -> Outcome<[T; 2]> {
        match self.value.is_array() {
            true => self.list(read)?.try_into().map_err(|_| self.refusal("one value, or two")),
            false => Ok([read(self)?; 2]),
        }
    }

    /// An array or a typed array of exactly `N` numbers.
    pub fn numbers<const N: usize>(&self) -> Outcome<[f64; N]> {
        let fits: bool = self.get("length").value.as_f64() == Some(N as f64);
        let numbers = fits.then(|| Float64Array::new(&self.value).to_vec().try_into().ok()).flatten();
        numbers.ok_or_else(|| self.refusal(&format!("{N} numbers")))
    }

    /// A column-major 4×4 matrix, as three axes and a translation.
    pub fn transform(&self) -> Outcome<[[f64; 3]; 4]> {
        let matrix: [f64; 16] = self.numbers()?;
        Ok([0, 4, 8, 12].map(|at| [matrix[at], matrix[at + 1], matrix[at + 2]]))
    }

    /// A `Float32Array`, `N` at a time.
    pub fn vectors<const N: usize>(&self) -> Outcome<Vec<[f32; N]>> {
        grouped(self.instance().map(Float32Array::to_vec))
            .ok_or_else(|| self.refusal(&format!("a Float32Array with {N} numbers for each vertex")))
    }

    /// A `Uint32Array`, three at a time.
    pub fn triangles(&self) -> Outcome<Vec<[u32; 3]>> {
        grouped(self.instance().map(Uint32Array::to_vec))
            .ok_or_else(|| self.refusal("a Uint32Array with 3 indices for each triangle"))
    }
}

fn grouped<T: Copy, const N: usize>(values: Option<Vec<T>>) -> Option<Vec<[T; N]>> {
    values.filter(|values| values.len() % N == 0).map(|values| values.as_chunks().0.to_vec())
}
