//! Serialisation of changes. Text formats store floats as strings: JSON has no NaN for a hole, and a parser may get a
//! number's last bit wrong.

use std::num::ParseFloatError;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::ErrorKind;
use crate::scene::stamps::StampMode;

/// Incremented when an earlier release would misread the data that this one writes.
const VERSION: u32 = 1;

/// Serialises as [`VERSION`], and refuses to deserialise from any other number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Version;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        VERSION.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            VERSION => Ok(Self),
            other => {
                let cause: String = format!("they are of version {other}, and this release reads version {VERSION}");
                let remedy: &str = "load them with the release that saved them";
                Err(D::Error::custom(crate::error::Error::new(ErrorKind::Unsupported, "changes", cause, remedy)))
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "StampMode", rename_all = "snake_case")]
pub(super) enum Mode {
    Add,
    Cut,
    Flatten,
}

/// A sample or a pixel, with a byte encoding that is the same on every machine.
pub trait Value: Copy + Serialize + DeserializeOwned {
    fn to_bytes(self) -> [u8; 4];
    fn from_bytes(bytes: [u8; 4]) -> Self;
}

impl Value for f32 {
    fn to_bytes(self) -> [u8; 4] {
        self.to_le_bytes()
    }

    fn from_bytes(bytes: [u8; 4]) -> Self {
        Self::from_le_bytes(bytes)
    }
}

impl Value for [u8; 4] {
    fn to_bytes(self) -> [u8; 4] {
        self
    }

    fn from_bytes(bytes: [u8; 4]) -> Self {
        bytes
    }
}

/// The values of a map. In text they are their bytes in Base64.
pub(super) mod values {
    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;

    pub fn serialize<T: Value, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return values.serialize(serializer);
        }
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_bytes()).collect();
        BASE64_STANDARD.encode(bytes).serialize(serializer)
    }

    pub fn deserialize<'de, T: Value, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        if !deserializer.is_human_readable() {
            return Vec::deserialize(deserializer);
        }
        let bytes: Vec<u8> = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        match bytes.as_chunks() {
            (values, []) => Ok(values.iter().copied().map(T::from_bytes).collect()),
            _ => Err(D::Error::invalid_length(bytes.len(), &"four bytes for each value")),
        }
    }
}

/// Floats, and their representation as strings.
pub(super) trait Numbers: Serialize + DeserializeOwned {
    type Text: Serialize + DeserializeOwned;

    fn to_text(&self) -> Self::Text;
    fn from_text(text: &Self::Text) -> Result<Self, ParseFloatError>;
}

macro_rules! float_numbers {
    ($($float:ty),*) => {$(
        impl Numbers for $float {
            type Text = String;

            fn to_text(&self) -> String {
                format!("{self:?}")
            }

            fn from_text(text: &String) -> Result<Self, ParseFloatError> {
                text.parse()
            }
        }
    )*};
}

float_numbers!(f32, f64);

impl<T: Numbers + Copy + Default, const N: usize> Numbers for [T; N]
where
    Self: Serialize + DeserializeOwned,
    [T::Text; N]: Serialize + DeserializeOwned,
{
    type Text = [T::Text; N];

    fn to_text(&self) -> Self::Text {
        self.each_ref().map(T::to_text)
    }

    fn from_text(text: &Self::Text) -> Result<Self, ParseFloatError> {
        let mut numbers: Self = [T::default(); N];
        for (number, text) in numbers.iter_mut().zip(text) {
            *number = T::from_text(text)?;
        }
        Ok(numbers)
    }
}

impl<T: Numbers> Numbers for Option<T> {
    type Text = Option<T::Text>;

    fn to_text(&self) -> Self::Text {
        self.as_ref().map(T::to_text)
    }

    fn from_text(text: &Self::Text) -> Result<Self, ParseFloatError> {
        text.as_ref().map(T::from_text).transpose()
    }
}

/// The numbers of a stamp. In text they are decimal strings.
pub(super) mod numbers {
    use super::*;

    pub fn serialize<T: Numbers, S: Serializer>(numbers: &T, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => numbers.to_text().serialize(serializer),
            false => numbers.serialize(serializer),
        }
    }

    pub fn deserialize<'de, T: Numbers, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        match deserializer.is_human_readable() {
            true => T::from_text(&T::Text::deserialize(deserializer)?).map_err(D::Error::custom),
            false => T::deserialize(deserializer),
        }
    }
}
