//! Which base vectors share a sort, and which bases they drop.
//!
//! A sort's entries index the tables of all the vectors that share it, so a base is dropped only if
//! it is the identity in every one. A vector joins a sort when sorting for itself would cost more
//! than adding the identities that it and the others would then keep.

use rayon::prelude::*;

use crate::column::HostPoints;

/// A sort's cost for each term, where an addition costs the bytes of its affine point squared.
const SORT_COST: usize = 64 * 64 / 8;

/// The base vectors whose digits are sorted together.
#[derive(Clone)]
pub(super) struct SharedSort {
    /// Their positions among all the vectors.
    pub columns: Vec<usize>,
    /// A bit for each base that is kept, or `None` for all of them.
    present: Option<Vec<u64>>,
    bases: usize,
}

impl SharedSort {
    /// All columns with all their bases.
    pub fn of_all(columns: &[HostPoints<'_>]) -> Self {
        Self {
            columns: (0..columns.len()).collect(),
            present: None,
            bases: columns[0].len(),
        }
    }

    /// Sorts for all the columns that have any point but the identity, the cheapest first.
    pub fn divide(columns: &[HostPoints<'_>]) -> Vec<Self> {
        let mut sorts: Vec<Self> = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let alone = Self::of_one(index, column);
            let saves_time = |sort: &&mut Self| {
                sort.joined(&alone).cost(columns) < sort.cost(columns) + alone.cost(columns)
            };
            match sorts.iter_mut().find(saves_time) {
                Some(sort) => *sort = sort.joined(&alone),
                None if alone.kept() > 0 => sorts.push(alone),
                None => {}
            }
        }
        sorts.sort_by_cached_key(|sort| sort.cost(columns));
        sorts
    }

    fn of_one(index: usize, column: &HostPoints<'_>) -> Self {
        let bases = column.len();
        let word = |word: usize| {
            let own = 64 * word..bases.min(64 * word + 64);
            own.rfold(0, |bits, base| {
                bits << 1 | u64::from(column.get(base).is_some())
            })
        };
        let words = (0..bases.div_ceil(64)).into_par_iter().with_min_len(256);
        Self {
            columns: vec![index],
            present: Some(words.map(word).collect()),
            bases,
        }
    }

    /// The time to sort the kept bases and add them in every column, in the units of [`SORT_COST`].
    fn cost(&self, columns: &[HostPoints<'_>]) -> usize {
        let addition = |column: &usize| columns[*column].group().affine_bytes().pow(2);
        self.kept() * (SORT_COST + self.columns.iter().map(addition).sum::<usize>())
    }

    /// The size of the bases that are kept.
    pub fn point_bytes(&self, columns: &[HostPoints<'_>]) -> usize {
        let size = |column: &usize| columns[*column].group().affine_bytes();
        self.kept() * self.columns.iter().map(size).sum::<usize>()
    }

    fn joined(&self, other: &Self) -> Self {
        let both = self.present.as_ref().zip(other.present.as_ref());
        let present = both.map(|(own, other)| own.iter().zip(other).map(|(a, b)| a | b).collect());
        Self {
            columns: [&self.columns[..], &other.columns].concat(),
            present,
            bases: self.bases,
        }
    }

    /// How many bases of each column are kept.
    pub fn kept(&self) -> usize {
        self.present.as_ref().map_or(self.bases, |words| {
            words.iter().map(|word| word.count_ones() as usize).sum()
        })
    }

    /// The bases that are kept, in order, unless that is all of them.
    pub fn kept_bases(&self) -> Option<Vec<u32>> {
        let words = self.present.as_ref().filter(|_| self.kept() < self.bases)?;
        Some(
            (0..self.bases)
                .filter(|base| words[base / 64] >> (base % 64) & 1 == 1)
                .map(|base| base as u32)
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use ark_bn254::{Fr, G1Affine};
    use ark_ec::AffineRepr;

    use super::*;
    use crate::column::Column;

    #[test]
    fn columns_share_a_sort_only_when_their_identities_nearly_agree() {
        let pattern = |keep: fn(usize) -> bool| -> Vec<_> {
            (0..1000)
                .map(|i| {
                    if keep(i) {
                        G1Affine::generator()
                    } else {
                        G1Affine::zero()
                    }
                })
                .collect()
        };
        let points = [
            pattern(|_| true),
            pattern(|i| i % 3 == 0),
            pattern(|i| i > 5),
            pattern(|_| false),
            pattern(|i| i % 3 == 0),
        ];
        let columns: Vec<_> = points
            .iter()
            .map(|points| Column::<Fr>::borrowed(points).points)
            .collect();
        let found: Vec<_> = SharedSort::divide(&columns)
            .iter()
            .map(|sort| (sort.columns.clone(), sort.kept()))
            .collect();
        assert_eq!(found, [(vec![1, 4], 334), (vec![0, 2], 1000)]);
    }
}
