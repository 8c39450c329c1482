//! The ids that C uses in place of the library's handles, whose layout is not fixed.

/// A material of a scene.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefMaterialId {
    /// For comparing and hashing.
    pub value: u64,
}

/// A polygon of a scene: loose, or part of a model or an instance. An instance's polygons cannot be edited.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefPolygonId {
    /// For comparing and hashing.
    pub value: u64,
}

/// A model of a scene.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefModelId {
    /// For comparing and hashing.
    pub value: u64,
}

/// A prototype of a scene.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefPrototypeId {
    /// For comparing and hashing.
    pub value: u64,
}

/// An instance in a scene.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefInstanceId {
    /// For comparing and hashing.
    pub value: u64,
}

/// A stamp in a scene. Stamps added later have greater values.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefStampId {
    /// For comparing and hashing.
    pub value: u64,
}

/// The model or instance that a polygon belongs to. Every field is 0 for a loose polygon. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BasreliefOwner {
    /// Its model, or 0.
    pub model: BasreliefModelId,
    /// Its instance, or 0.
    pub instance: BasreliefInstanceId,
    /// The polygon's index in the `BasreliefShape` that it came from.
    pub polygon_index: u64,
}
