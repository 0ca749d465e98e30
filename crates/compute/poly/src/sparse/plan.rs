//! Which kernels suit a matrix, judged by the lengths of its rows.
//!
//! The three methods and the choice by mean and spread follow section 4.2 of the cuZK paper (Lu et
//! al., 2023). Its balanced method sorts rows by length; here long rows are cut instead, so that even
//! a single one spreads over the whole card.

use rayon::prelude::*;

/// The balanced method gives a row of up to this many terms to one thread.
pub(crate) const SHORT_ROW: u32 = 8;
/// It cuts longer rows into pieces of up to this many terms.
const PIECE: u32 = 128;
/// The base-2 logarithm of the number of threads in the team that sums one piece.
pub(crate) const LOG_PIECE_TEAM: u32 = 3;
/// Marks a piece whose target is a partial sum rather than a row.
pub(crate) const TO_PARTIALS: u32 = 1 << 31;

/// A thread waits about a microsecond for each term, so none should get many more than this.
const MOST_PER_THREAD: u32 = 32;
/// A team is at most a work-group of 128 threads.
const MOST_LOG_TEAM: u32 = 7;
const ROWS_PER_TASK: usize = 1 << 13;

/// How a GPU's threads share the rows. All give the same product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A thread for each row: for short rows.
    Scalar,
    /// A team of threads for each row: for long rows of similar lengths.
    Vector,
    /// A thread for each short row and a team for each piece of a long one: for all else.
    Balanced,
}

/// Statistics of the number of terms in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RowLengths {
    pub mean: f64,
    pub deviation: f64,
    pub longest: u32,
}

impl RowLengths {
    pub fn of(row_starts: &[u32]) -> Self {
        let lengths = row_starts.par_windows(2).map(|row| row[1] - row[0]);
        let (squares, longest) = (lengths.with_min_len(ROWS_PER_TASK))
            .map(|length| (u64::from(length).pow(2), length))
            .reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1.max(b.1)));
        let rows = row_starts.len() - 1;
        let per_row = |total: f64| total / rows.max(1) as f64;
        let mean = per_row(row_starts[rows].into());
        Self {
            mean,
            deviation: (per_row(squares as f64) - mean * mean).max(0.0).sqrt(),
            longest,
        }
    }

    /// The longest row counts beside the deviation, because one row in millions barely moves that
    /// and yet sets the time.
    pub fn method(&self) -> Method {
        let short = f64::from(SHORT_ROW);
        let is_even = self.deviation <= self.mean.max(short) / 2.0;
        let fits = |log_team: u32| self.longest <= MOST_PER_THREAD << log_team;
        if is_even && self.mean <= short && fits(0) {
            Method::Scalar
        } else if is_even && self.mean > short && fits(self.log_team()) {
            Method::Vector
        } else {
            Method::Balanced
        }
    }

    /// The base-2 logarithm of the threads in a team of the vector method. Each gets four to eight
    /// terms, which repays adding up their sums.
    pub fn log_team(&self) -> u32 {
        (self.mean as u32 / 4).max(2).ilog2().min(MOST_LOG_TEAM)
    }
}

/// A `span` of `sparse.cl`: a start, an end and a target.
pub(crate) type Span = [u32; 3];

/// The balanced method's work on rows that are not short.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct LongRows {
    /// Ranges of terms.
    pub pieces: Vec<Span>,
    /// Ranges of partial sums, for the rows of several pieces.
    pub cut_rows: Vec<Span>,
    pub partials: u32,
}

impl LongRows {
    pub fn of(row_starts: &[u32]) -> Self {
        let rows = row_starts
            .par_windows(2)
            .enumerate()
            .with_min_len(ROWS_PER_TASK);
        let long: Vec<Span> = rows
            .map(|(row, ends)| [ends[0], ends[1], row as u32])
            .filter(|[start, end, _]| end - start > SHORT_ROW)
            .collect();
        let mut plan = Self::default();
        for [start, end, row] in long {
            if end - start <= PIECE {
                plan.pieces.push([start, end, row]);
                continue;
            }
            let first_partial = plan.partials;
            for start in (start..end).step_by(PIECE as usize) {
                plan.pieces
                    .push([start, end.min(start + PIECE), TO_PARTIALS | plan.partials]);
                plan.partials += 1;
            }
            plan.cut_rows.push([first_partial, plan.partials, row]);
        }
        plan
    }

    /// The most pieces, cut rows and partial sums that a matrix of so many `entries` can have.
    pub fn bounds(entries: usize) -> [usize; 3] {
        let shortest_long = SHORT_ROW as usize + 1;
        let shortest_cut = PIECE as usize + 1;
        [
            entries / shortest_long,
            entries / shortest_cut,
            2 * entries / shortest_cut,
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The starts of so many rows of each length.
    fn starts(runs: &[(usize, u32)]) -> Vec<u32> {
        let lengths = (runs.iter()).flat_map(|&(rows, length)| std::iter::repeat_n(length, rows));
        let ends = lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        std::iter::once(0).chain(ends).collect()
    }

    #[test]
    fn statistics_are_those_of_the_rows() {
        let expected = RowLengths {
            mean: 5.0,
            deviation: 3.0,
            longest: 8,
        };
        assert_eq!(RowLengths::of(&starts(&[(10, 2), (10, 8)])), expected);
    }

    #[test]
    fn the_method_follows_mean_and_spread() {
        let method = |runs| RowLengths::of(&starts(runs)).method();
        assert_eq!(method(&[]), Method::Scalar);
        assert_eq!(method(&[(100, 0)]), Method::Scalar);
        assert_eq!(method(&[(100, 1), (100, 3), (1, 20)]), Method::Scalar);
        assert_eq!(method(&[(100, 50), (100, 70)]), Method::Vector);
        assert_eq!(method(&[(100, 1), (100, 200)]), Method::Balanced);
        assert_eq!(method(&[(1_000_000, 1), (1, 1000)]), Method::Balanced);
        assert_eq!(method(&[(1, 1_000_000)]), Method::Balanced);
    }

    #[test]
    fn long_rows_are_cut_into_pieces() {
        let expected = LongRows {
            pieces: vec![
                [8, 136, 1],
                [136, 264, TO_PARTIALS],
                [264, 265, TO_PARTIALS | 1],
            ],
            cut_rows: vec![[0, 2, 2]],
            partials: 2,
        };
        assert_eq!(
            LongRows::of(&starts(&[(1, 8), (1, 128), (1, 129)])),
            expected
        );
    }

    #[test]
    fn bounds_hold_for_every_length() {
        for length in 0..600 {
            let plan = LongRows::of(&starts(&[(50, length)]));
            let counts = [
                plan.pieces.len(),
                plan.cut_rows.len(),
                plan.partials as usize,
            ];
            let bounds = LongRows::bounds(50 * length as usize);
            assert!(
                counts
                    .iter()
                    .zip(bounds)
                    .all(|(&count, most)| count <= most)
            );
        }
    }
}
