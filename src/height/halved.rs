//! Averages a map down to half its size. The result covers the same area, so a map of odd size still repeats.

use super::grid::SampleGrid;
use super::map::HeightMap;

/// The samples under a texel along one axis, each with its weight. An unused entry repeats the previous sample with a
/// weight of zero.
fn under(texel: u32, size: u32) -> [(u32, f32); 3] {
    // The unit is chosen so that a sample is `halved` wide and a texel is `size` wide.
    let (halved, start) = (u64::from(size.div_ceil(2)), u64::from(texel) * u64::from(size));
    let end: u64 = start + u64::from(size);
    [0, 1, 2].map(|step| {
        let sample: u64 = start / halved + step;
        let covered: u64 = end.min((sample + 1) * halved).saturating_sub(start.max(sample * halved));
        (sample.min((end - 1) / halved) as u32, covered as f32 / size as f32)
    })
}

impl HeightMap {
    /// The texels of the halved map that depend on the samples from `first` to `last`: the first texel, the number in a
    /// row, and their values.
    pub(super) fn means_over(&self, first: [u32; 2], last: [u32; 2]) -> ([u32; 2], u32, Vec<f32>) {
        let [columns, rows] = [0, 1].map(|axis| {
            let (size, halved) = (u64::from(self.size()[axis]), u64::from(self.size()[axis].div_ceil(2)));
            (u64::from(first[axis]) * halved / size) as u32
                ..((u64::from(last[axis]) + 1) * halved).div_ceil(size) as u32
        });
        let taps: Vec<[(u32, f32); 3]> = columns.clone().map(|column| under(column, self.width())).collect();
        let left: u32 = taps[0][0].0;
        let count: usize = (taps[taps.len() - 1][2].0 - left + 1) as usize;
        let (mut line, mut sums) = (vec![0.0_f32; count], vec![0.0_f32; count]);
        let mut means: Vec<f32> = Vec::with_capacity(taps.len() * rows.len());
        for row in rows.clone() {
            sums.fill(0.0);
            for (row, share) in under(row, self.height()).into_iter().filter(|&(_, share)| share > 0.0) {
                self.read_row(left, row, &mut line);
                sums.iter_mut().zip(&line).for_each(|(sum, sample)| *sum += sample * share);
            }
            let term = |&(column, share): &(u32, f32)| sums[(column - left) as usize] * share;
            means.extend(taps.iter().map(|taps| taps.iter().map(term).sum::<f32>()));
        }
        ([columns.start, rows.start], taps.len() as u32, means)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(map: &HeightMap) -> Vec<f32> {
        (0..map.height()).flat_map(|row| (0..map.width()).map(move |column| map.get(column, row).unwrap())).collect()
    }

    #[test]
    fn halving_keeps_the_mean_and_follows_writes() {
        for [width, height] in [[8, 6], [7, 13], [1, 5], [131, 3]] {
            let value = |x: u32, y: u32| ((x * 7 + y * 13) % 11) as f32;
            let mut map = HeightMap::from_fn(width, height, value).unwrap();
            let mean = |map: &HeightMap| samples(map).iter().sum::<f32>() / samples(map).len() as f32;
            assert!((mean(map.halved().halved()) - mean(&map)).abs() < 1e-4);

            map.write([width / 2, height - 2], 1, &[40.0, -9.0]).unwrap();
            let fresh = HeightMap::from_f32(width, height, samples(&map)).unwrap();
            assert_eq!(samples(map.halved().halved()), samples(fresh.halved().halved()));
        }
    }
}
