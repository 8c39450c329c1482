//! Tests of the mesher.

mod cases;
mod check;
mod guarantees;
mod maps;
#[path = "../../../benches/triangle_counts/measure.rs"]
mod measure;
mod options;
mod prints;

use basrelief::Effort;

const EFFORTS: [Effort; 3] = [Effort::Fast, Effort::Balanced, Effort::Best];
