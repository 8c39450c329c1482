//! How changes are stored. A text format gets its floats as strings: JSON has no NaN for a hole, and a parser may miss a
//! number's last bit.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::ErrorKind;

/// Rises when data that is written no longer means the same to an earlier release.
const VERSION: u32 = 1;

/// It is written as [`VERSION`], and no other number is read as it.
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

/// A sample or a pixel, and its bytes on any machine.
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
