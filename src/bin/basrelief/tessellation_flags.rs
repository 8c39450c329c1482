//! How frames are tessellated.

use std::path::PathBuf;

use basrelief::{Pack, Tessellator, View, limits};
use clap::Args;

use crate::failure::Outcome;
use crate::map_flags::EffortName;
use crate::typed;

#[derive(Args)]
#[command(next_help_heading = "Tessellation")]
pub struct TessellationFlags {
    /// Time spent on reducing each patch's triangle count
    #[arg(long)]
    effort: Option<EffortName>,

    /// Raise the pixel error until a frame has at most this many triangles
    #[arg(long, value_name = "N", value_parser = typed::count_in(1, limits::TRIANGLES as u32))]
    max_triangles: Option<u32>,

    /// Draw the polygons without their relief
    #[arg(long)]
    pub no_detail: bool,

    /// Turn culling off; the levels of detail stay the same
    #[arg(long)]
    pub no_cull: bool,

    /// Cull what other polygons and hills hide; the picture stays the same
    #[arg(long)]
    pub occlusion: bool,

    /// Measure the error against the relief filtered to a pixel
    #[arg(long)]
    pub prefilter: bool,

    /// Draw shadows only up to this distance, and spend no triangles on those beyond
    #[arg(long, value_name = "DISTANCE", value_parser = typed::positive)]
    shadow_distance: Option<f64>,

    /// Never wait for a patch; show the best one available
    #[arg(long)]
    stream: bool,

    /// The cache's budget in mebibytes [default: 256]
    #[arg(long, value_name = "M", value_parser = typed::not_negative)]
    cache_mib: Option<f64>,

    /// Take patches from a file that `basrelief pack` made; may be repeated
    #[arg(long = "pack", value_name = "FILE")]
    pub packs: Vec<PathBuf>,
}

impl TessellationFlags {
    pub fn tessellator(&self) -> Outcome<Tessellator> {
        let mut tessellator: Tessellator = Tessellator::new();
        tessellator = self.effort.map(Into::into).into_iter().fold(tessellator, Tessellator::effort);
        let bytes: Option<usize> = self.cache_mib.map(|mebibytes| (mebibytes * 1_048_576.0) as usize);
        tessellator = bytes.into_iter().fold(tessellator, Tessellator::cache_bytes);
        for path in &self.packs {
            tessellator.add_pack(&Pack::open(path)?);
        }
        Ok(if self.stream { tessellator.streaming() } else { tessellator })
    }

    pub fn apply(&self, view: View) -> View {
        let view: View =
            view.detail(!self.no_detail).culling(!self.no_cull).occlusion(self.occlusion).prefilter(self.prefilter);
        let view: View = self.shadow_distance.into_iter().fold(view, View::shadow_distance);
        self.max_triangles.into_iter().fold(view, |view, cap| view.max_triangles(cap as usize))
    }
}
