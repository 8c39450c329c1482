//! Layer weights at a point. Patches, rays and shading all use this code.

use crate::height::Lanes;

/// `[slope, intercept]` of a weight as a linear function of its input, before clamping to 0..1.
type Ramp = [f32; 2];

const FULL: Ramp = [0.0, 1.0];

/// A range of altitude or of steepness, with a ramp at each end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Band([Ramp; 2]);

impl Band {
    pub(super) fn of_altitudes([from, to, blend]: [f64; 3]) -> Self {
        let ends = |at: f64| at.is_finite().then_some([at - blend / 2.0, at + blend / 2.0]);
        Self::new(ends(from), ends(to))
    }

    /// The band's input is the tangent of the slope angle.
    pub(super) fn of_slopes([from, to, blend]: [f64; 3]) -> Self {
        let ends = |at: f64| {
            let half: f64 = (blend / 2.0).min(at).min((90.0 - at) * 0.9);
            (half > 0.0).then(|| [at - half, at + half].map(|angle| angle.to_radians().tan()))
        };
        Self::new(ends(from), ends(to))
    }

    fn new(rise: Option<[f64; 2]>, fall: Option<[f64; 2]>) -> Self {
        let ramp = |[none, all]: [f64; 2]| {
            let width: f64 = (all - none).abs().max(none.abs() * 1e-5).copysign(all - none);
            [1.0 / width, -none / width].map(|value| value as f32)
        };
        Self([rise.map_or(FULL, ramp), fall.map_or(FULL, |[all, none]| ramp([none, all]))])
    }

    #[inline(always)]
    pub fn weight<T: Lanes>(self, input: T) -> T {
        let [rise, fall] = self.0;
        ramp(rise, input).at_most(ramp(fall, input))
    }

    /// The least and the greatest weight over a range of inputs.
    pub(super) fn range(self, inputs: [f64; 2]) -> [f64; 2] {
        let ([rise, fall], [low, high]) = (self.0, inputs.map(|input| input.clamp(-1e30, 1e30) as f32));
        [ramp(rise, low).min(ramp(fall, high)), ramp(rise, high).min(ramp(fall, low))].map(f64::from)
    }

    /// A bound on the factor by which the ramps amplify the rounding error of their input.
    pub(super) fn gain(self) -> f64 {
        f64::from(self.0[0][1].abs().max(self.0[1][1].abs())) + 1.0
    }

    pub(super) fn numbers(self) -> [f32; 4] {
        bytemuck::cast(self.0)
    }
}

#[inline(always)]
fn ramp<T: Lanes>([change, start]: Ramp, input: T) -> T {
    (input * change + input.splat(start)).at_least(input.splat(0.0)).at_most(input.splat(1.0))
}

/// One layer at a point, or at a SIMD vector of points.
#[derive(Clone, Copy)]
pub(crate) struct Mix<T> {
    pub weight: T,
    /// `(value − ½) × depth`.
    pub height: T,
    pub depth: f32,
}

impl<T: Lanes> Mix<T> {
    /// Shifts weight to the highest layers. The sum of the weights is preserved, but capped at 1, and a zero weight
    /// stays zero.
    ///
    /// A layer's score is its weight times its height, measured from a floor that is the layers' weighted mean depth
    /// below zero.
    #[inline(always)]
    pub fn favour_highest(layers: &mut [Self], softness: f32) {
        let Some(none) = layers.first().map(|layer| layer.weight.splat(0.0)) else { return };
        let (mut total, mut depth, tiny) = (none, none, none.splat(1e-12));
        for layer in &*layers {
            (total, depth) = (total + layer.weight, depth + layer.weight * layer.depth.abs());
        }
        let (floor, mut best) = (depth / total.at_least(tiny), none);
        for layer in &mut *layers {
            layer.weight = layer.weight * (floor + layer.height).at_least(floor * 0.05).at_least(tiny);
            best = best.at_least(layer.weight);
        }
        let mut kept: T = none;
        for layer in &mut *layers {
            layer.weight = (layer.weight - best * (1.0 - softness)).at_least(none);
            kept = kept + layer.weight;
        }
        let scale: T = total.at_most(none.splat(1.0)) / kept.at_least(none.splat(1e-30));
        for layer in layers {
            layer.weight = layer.weight * scale;
        }
    }
}
