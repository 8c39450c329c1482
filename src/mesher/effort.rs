//! The levels of effort, and the tuning parameters of each.

/// How much time the mesher spends on removing triangles. Every effort meets the tolerance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effort {
    /// Adds samples as vertices until the tolerance is met.
    Fast,
    /// Also moves vertices and edges to where they fit best, for about a third of the triangles.
    #[default]
    Balanced,
    /// Searches several times as long as `Balanced`, for the fewest triangles.
    Best,
}

/// The tuning parameters of an [`Effort`]. Errors are in units of the threshold.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// The error at which greedy insertion stops and the editor takes over.
    pub roughness: f32,
    /// The widest angle that insertion accepts in order to keep a face, as its negated cotangent. Thin triangles give a
    /// lower count, but a worse start for removal.
    pub widest_angle: i64,
    /// Rounds of removal in a tile, while its sides are pinned.
    pub first_rounds: u32,
    /// The maximum rounds of removal in all other cases.
    pub rounds: u32,
    /// Whether the pass across tiles takes every vertex, and not only those near the tiles' sides.
    pub reworks_everything: bool,
    /// The fraction of the progress report that the pass over the tiles takes.
    pub share_of_first_pass: f32,
    /// How many neighbours a vertex tries to collapse into.
    pub targets: usize,
    /// On typical ground, a collapse that leaves a larger error than this is not worth repairing.
    pub reach: f32,
    /// After each edit of a repair, the allowed excess of the error over 1 is multiplied by this.
    pub patience: f32,
    /// How many of a face's edges, and how many of its corners, a repair tries.
    pub flips: usize,
    pub moves: usize,
    /// A move must be predicted to save this fraction of the energy around its vertex.
    pub least_gain: f32,
    /// A repair that is stuck below this error inserts a vertex elsewhere, which lets later removals succeed.
    pub relocate_below: f32,
    /// Whether a round begins by relaxing every vertex.
    pub sweeps: bool,
}

impl Plan {
    pub fn of(effort: Effort) -> Self {
        let fast: Self = Self {
            roughness: 1.0,
            widest_angle: 8,
            first_rounds: 0,
            rounds: 32,
            reworks_everything: false,
            share_of_first_pass: 0.95,
            targets: 3,
            reach: 1.0,
            patience: 0.0,
            flips: 0,
            moves: 0,
            least_gain: 0.0,
            relocate_below: 0.0,
            sweeps: false,
        };
        let balanced: Self = Self {
            roughness: 1.42,
            widest_angle: 1,
            first_rounds: 1,
            rounds: 2,
            share_of_first_pass: 0.85,
            targets: 1,
            reach: 1.42,
            patience: 0.6,
            flips: 1,
            moves: 2,
            least_gain: 0.035,
            ..fast
        };
        match effort {
            Effort::Fast => fast,
            Effort::Balanced => balanced,
            Effort::Best => Self {
                first_rounds: 5,
                rounds: 5,
                reworks_everything: true,
                share_of_first_pass: 0.55,
                reach: 2.0,
                patience: 0.84,
                flips: 2,
                moves: 3,
                least_gain: 0.008,
                relocate_below: 1.25,
                sweeps: true,
                ..balanced
            },
        }
    }

    /// The plan for a tolerance that is a large share of the relief. Whole features, such as the joints between bricks,
    /// are then barely over the bound. Greedy insertion must find them: the editor divides a large triangle without
    /// flipping its edges, and would need up to half as many triangles again.
    pub fn for_coarse_tolerance(self) -> Self {
        if self.moves_vertices() { Self { roughness: 1.12, moves: 3, ..self } } else { self }
    }

    /// Whether vertices may move. If not, every vertex stays at a sample.
    pub fn moves_vertices(self) -> bool {
        self.reach > 1.0
    }
}
