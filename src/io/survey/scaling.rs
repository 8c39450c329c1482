//! From a stored number to a height.

/// `stored × scale + offset`, or a hole.
#[derive(Clone, Copy)]
pub(in crate::io) struct Scaling {
    scale: f64,
    offset: f64,
    /// The file's nodata value and the user's. NaN matches nothing.
    nodata: [f64; 2],
    compares_floats: bool,
}

impl Default for Scaling {
    fn default() -> Self {
        Self::new(1.0, 0.0, None)
    }
}

impl Scaling {
    pub fn new(scale: f64, offset: f64, nodata: Option<f64>) -> Self {
        Self { scale, offset, nodata: [nodata.unwrap_or(f64::NAN), f64::NAN], compares_floats: false }
    }

    pub fn with_nodata(mut self, nodata: Option<f64>) -> Self {
        self.nodata[1] = nodata.unwrap_or(f64::NAN);
        self
    }

    /// Nodata is written in decimal, so it matches a float only once both are rounded. `stored` rounds to the file's
    /// sample type.
    pub fn compare_as_floats(&mut self, stored: impl Fn(f64) -> f64) {
        (self.nodata, self.compares_floats) = (self.nodata.map(|value| f64::from(stored(value) as f32)), true);
    }

    /// Values beyond ±1e38 are holes too: some writers mark missing data with the largest float, and do not declare it.
    #[inline]
    pub fn apply(&self, stored: f64) -> f32 {
        let compared: f64 = if self.compares_floats { (stored as f32).into() } else { stored };
        let is_missing: bool = compared == self.nodata[0] || compared == self.nodata[1] || stored.abs() > 1e38;
        if is_missing { f32::NAN } else { (stored * self.scale + self.offset) as f32 }
    }
}
