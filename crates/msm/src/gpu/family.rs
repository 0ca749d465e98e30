//! Which base vectors share a sort, and which bases they drop.
//!
//! A sort's entries index the tables of a whole family, so a base is dropped only if it is the
//! identity in every column. A column joins a family when the sort that it saves costs more than
//! the identities that it and the others would then add.

use rayon::prelude::*;

use crate::column::HostPoints;

/// A sort's cost for each term, where an addition costs the bytes of its affine point squared.
const SORT_COST: usize = 64 * 64 / 8;

pub(super) struct Family {
    pub columns: Vec<usize>,
    /// A bit for each base that is kept, or `None` for all of them.
    present: Option<Vec<u64>>,
    bases: usize,
}

impl Family {
    /// All columns with all their bases.
    pub fn of_all(columns: &[HostPoints<'_>]) -> Self {
        Self {
            columns: (0..columns.len()).collect(),
            present: None,
            bases: columns[0].len(),
        }
    }

    /// Families for all columns but those of nothing but identities, fewest points first.
    pub fn divide(columns: &[HostPoints<'_>]) -> Vec<Self> {
        let bases = columns[0].len();
        let cost = |family: &Self| {
            let additions = family
                .columns
                .iter()
                .map(|column| columns[*column].group.affine_bytes().pow(2));
            family.kept() * (SORT_COST + additions.sum::<usize>())
        };
        let mut families: Vec<Self> = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let word = |word: usize| {
                (64 * word..bases.min(64 * word + 64)).rfold(0, |bits, base| {
                    bits << 1 | u64::from(column.get(base).is_some())
                })
            };
            let present = (0..bases.div_ceil(64))
                .into_par_iter()
                .with_min_len(256)
                .map(word)
                .collect();
            let alone = Self {
                columns: vec![index],
                present: Some(present),
                bases,
            };
            let joined = (families.iter().enumerate())
                .map(|(position, family)| (position, family.joined(&alone)))
                .find(|(position, joined)| {
                    cost(joined) < cost(&families[*position]) + cost(&alone)
                });
            match joined {
                Some((position, joined)) => families[position] = joined,
                None if alone.kept() > 0 => families.push(alone),
                None => {}
            }
        }
        families.sort_by_cached_key(cost);
        families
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
        let found: Vec<_> = Family::divide(&columns)
            .iter()
            .map(|family| (family.columns.clone(), family.kept()))
            .collect();
        assert_eq!(found, [(vec![1, 4], 334), (vec![0, 2], 1000)]);
    }
}
