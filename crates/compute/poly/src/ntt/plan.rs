//! How a transform is cut into passes over a GPU's memory.

use proofmill_arith::FieldSpec;
use proofmill_device::GpuInfo;

/// Each thread holds four elements.
const LOG_PER_THREAD: u32 = 2;

/// The constants that speed depends on. Any values give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// A work-group takes 2^`log_tile` elements, four to a thread.
    pub log_tile: u32,
    /// Work-groups to fit on a multiprocessor for a field of eight limbs; fewer for a wider one.
    pub resident: usize,
    /// A pass reads runs of at least 2^`log_columns` adjacent elements.
    pub log_columns: u32,
    /// Bit reversal moves runs of 2^`log_run` elements.
    pub log_run: u32,
    /// Up to this log size, a quotient's numerator keeps a factor for every coefficient. Above it,
    /// that memory is saved at the cost of one product in 23.
    pub log_whole_table: u32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            log_tile: 9,
            resident: 7,
            log_columns: 1,
            log_run: 3,
            log_whole_table: 20,
        }
    }
}

/// The stages that one launch does, which pair elements along consecutive bits of their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    pub first_bit: u32,
    pub stages: u32,
    /// A tile holds runs of 2^`log_columns` adjacent elements that the pass does not mix.
    pub log_columns: u32,
}

impl Tuning {
    /// The nearest values that a device allows.
    pub fn fitted(self, info: &GpuInfo, field: &FieldSpec) -> Self {
        let room = info.shared_memory / field.bytes().next_multiple_of(16);
        let most = room.min(info.max_group << LOG_PER_THREAD).max(1).ilog2();
        let log_tile = self.log_tile.min(most).max(LOG_PER_THREAD);
        Self {
            log_tile,
            log_columns: self.log_columns.min(log_tile - 1),
            ..self
        }
    }

    pub(crate) fn group(&self) -> usize {
        1 << (self.log_tile - LOG_PER_THREAD)
    }

    /// The fewest passes that cover `log_size` stages, from the lowest bit up. The stages are dealt
    /// out evenly, so that every pass has arithmetic to hide its memory traffic behind, and in
    /// pairs, because threads do two between barriers.
    pub(crate) fn passes(&self, log_size: u32) -> Vec<Pass> {
        let strided_room = self.log_tile - self.log_columns;
        let strided = (log_size.saturating_sub(self.log_tile)).div_ceil(strided_room);
        let room = |pass| [self.log_tile, strided_room][usize::from(pass > 0)];
        let mut stages = vec![0; strided as usize + usize::from(log_size > 0)];
        let mut left = log_size;
        while left > 0 {
            for (pass, stages) in stages.iter_mut().enumerate().rev() {
                let dealt = left.min(2).min(room(pass) - *stages);
                *stages += dealt;
                left -= dealt;
            }
        }
        let mut first_bit = 0;
        let place = |stages| {
            let pass = Pass {
                first_bit,
                stages,
                log_columns: first_bit.min(self.log_tile - stages),
            };
            first_bit += stages;
            pass
        };
        stages.into_iter().map(place).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tiles_of_1024() -> Tuning {
        Tuning {
            log_tile: 10,
            ..Tuning::default()
        }
    }

    #[test]
    fn passes_cover_every_stage_once_and_fit_their_tiles() {
        for log_tile in 2..=12 {
            for log_columns in 0..log_tile {
                let tuning = Tuning {
                    log_tile,
                    log_columns,
                    ..Tuning::default()
                };
                for log_size in 0..=31 {
                    let mut bit = 0;
                    for pass in tuning.passes(log_size) {
                        assert_eq!(pass.first_bit, bit);
                        assert!(pass.stages > 0 && pass.stages + pass.log_columns <= log_tile);
                        assert!(pass.log_columns >= log_columns.min(bit));
                        bit += pass.stages;
                    }
                    assert_eq!(bit, log_size);
                }
            }
        }
    }

    #[test]
    fn stages_are_spread_evenly_over_the_fewest_passes() {
        let stages = |log_size| -> Vec<_> {
            let passes = tiles_of_1024().passes(log_size);
            passes.iter().map(|pass| pass.stages).collect()
        };
        assert_eq!(stages(10), [10]);
        assert_eq!(stages(19), [10, 9]);
        assert_eq!(stages(22), [6, 8, 8]);
        assert_eq!(stages(24), [8, 8, 8]);
    }

    #[test]
    fn tiles_shrink_to_fit_the_device() {
        let log_tile = |max_group, shared_memory, field| {
            let info = GpuInfo {
                max_group,
                shared_memory,
                ..GpuInfo::reference()
            };
            tiles_of_1024().fitted(&info, field).log_tile
        };
        let narrow = FieldSpec::of::<ark_bn254::Fr>();
        let wide = FieldSpec::of::<ark_mnt4_753::Fr>();
        assert_eq!(log_tile(1024, 32 << 10, &narrow), 10);
        assert_eq!(log_tile(1024, 32 << 10, &wide), 8);
        assert_eq!(log_tile(64, 32 << 10, &narrow), 8);
        assert_eq!(log_tile(1, 32 << 10, &narrow), 2);
    }
}
