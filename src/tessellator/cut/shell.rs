//! The bounding solid of a node's relief, in the form that the SIMD test uses.

use glam::{DVec2, DVec3};

use crate::scene::{Chart, box_around};

/// Four corners, each swept along `up` by `thickness` to either side. The result is padded by `bulge`.
#[derive(Default)]
pub(crate) struct Shell {
    /// The centre and half extents of the bounding box.
    pub centre: DVec3,
    pub half: DVec3,
    /// Relative to the centre.
    pub corners: [DVec3; 4],
    pub up: DVec3,
    pub thickness: f64,
    pub bulge: f64,
    /// If so, `up` is only the mean displacement direction.
    pub is_curved: bool,
    /// The depth of the facet's whole relief, and the shell's distance inside the facet's outline. `inset` is 0 if
    /// light can pass the facet there.
    pub relief: f64,
    pub inset: f64,
    /// The shorter side of one repeat of its heights; infinite if they do not repeat.
    pub repeat: f64,
    /// How far outside the shell its relief can be, and how far the seams that need its patch can be.
    pub pads: [f64; 2],
}

impl Shell {
    /// A shell around a whole instance, whose relief is `depth` deep and may face any way. Its diameter serves as the
    /// repeat, since no pattern on it is wider.
    pub fn ball(centre: DVec3, radius: f64, depth: f64) -> Self {
        let (half, bulge) = (DVec3::splat(radius + depth), radius + depth);
        Self { centre, half, bulge, is_curved: true, relief: 2.0 * depth, repeat: 2.0 * bulge, ..Self::default() }
    }

    /// A shell between two offsets over a convex outline, which is relative to the chart's origin.
    pub fn new(chart: &Chart, outline: &[DVec2], [low, high]: [f64; 2]) -> Self {
        let lifted = outline.iter().flat_map(|&point| [low, high].map(|offset| chart.displaced(point, offset)));
        let [least, most] = box_around(lifted, 0.0);
        let plan: [DVec2; 4] = if outline.len() <= 4 {
            std::array::from_fn(|corner| outline[corner % outline.len()])
        } else {
            let [a, b] = outline.iter().fold([outline[0]; 2], |[a, b], &point| [a.min(point), b.max(point)]);
            [a, DVec2::new(a.x, b.y), b, DVec2::new(b.x, a.y)]
        };
        let (centre, thickness) = (least.midpoint(most), (high - low) / 2.0);
        let up: DVec3 = chart.direction.at(plan.iter().sum::<DVec2>() / 4.0);
        let turn: f64 = plan.iter().map(|&point| chart.direction.at(point).distance_squared(up)).fold(0.0, f64::max);
        Self {
            centre,
            half: most - centre,
            corners: plan.map(|point| chart.displaced(point, low.midpoint(high)) - centre),
            up,
            thickness,
            bulge: turn.sqrt() * thickness,
            is_curved: chart.is_curved(),
            relief: high - low,
            inset: 0.0,
            repeat: f64::INFINITY,
            pads: [0.0; 2],
        }
    }
}
