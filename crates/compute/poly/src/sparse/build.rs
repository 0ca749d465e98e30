//! Builds matrices in parallel from one list of entries.
//!
//! The list is cut into a few parts for each thread. One sweep checks and counts each part's
//! entries, and a second writes them straight to their final place. Each part finds its own distinct
//! coefficients, so that threads share nothing; a value that occurs all over the list is therefore in
//! the table once for each part.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use proofmill_arith::{Scalar, parallel};
use rayon::prelude::*;

use crate::sparse::csr::{FIRST_IN_TABLE, MINUS_ONE, PLUS_ONE, Term};
use crate::sparse::error::check_count;
use crate::sparse::{Csr, Error, Result};

/// The least work that is worth a task, in entries or rows.
const LEAST_PART: usize = 1 << 13;
const PARTS_PER_THREAD: usize = 2;
/// A part remembers this many coefficients, so that its map stays in cache when all are distinct.
const MOST_REMEMBERED: usize = 14 << 10;

/// One entry of one of several matrices.
#[derive(Clone, Copy, Debug)]
pub struct Entry<Raw> {
    /// The number of the matrix.
    pub matrix: usize,
    /// The row.
    pub row: u32,
    /// The column.
    pub column: u32,
    /// The coefficient, before conversion.
    pub raw: Raw,
}

impl<F: Scalar> Csr<F> {
    /// The matrix with these entries, each a row, a column and a coefficient. They may come in any
    /// order, though rising rows are quickest, and those in one place add up.
    pub fn new(rows: usize, columns: usize, entries: &[(u32, u32, F)]) -> Result<Self> {
        let source = |index: usize| {
            let (row, column, raw) = entries[index];
            Entry {
                matrix: 0,
                row,
                column,
                raw,
            }
        };
        let [matrix] = Self::build(rows, columns, entries.len(), source, |value| value)?;
        Ok(matrix)
    }
}

/// Building a [`Csr`] straight from the entries of a file, and sizing it for a GPU.
pub trait CsrExt<F: Scalar>: Sized {
    /// `N` matrices of one shape, from the entries `source(0..count)` in any order. `source` is
    /// asked twice for each, and must give the same answer. `convert` is spared repeated values.
    fn build<const N: usize, Raw: Copy + Eq + Hash>(
        rows: usize,
        columns: usize,
        count: usize,
        source: impl Fn(usize) -> Entry<Raw> + Sync,
        convert: impl Fn(Raw) -> F + Sync,
    ) -> Result<[Self; N]>;

    /// The number of values in its table of coefficients, at most one for each entry.
    fn table_len(&self) -> usize;
}

impl<F: Scalar> CsrExt<F> for Csr<F> {
    fn build<const N: usize, Raw: Copy + Eq + Hash>(
        rows: usize,
        columns: usize,
        count: usize,
        source: impl Fn(usize) -> Entry<Raw> + Sync,
        convert: impl Fn(Raw) -> F + Sync,
    ) -> Result<[Self; N]> {
        check_count("rows", rows)?;
        check_count("columns", columns)?;
        check_count("entries", count)?;
        let part_len =
            (count.div_ceil(PARTS_PER_THREAD * rayon::current_num_threads())).max(LEAST_PART);
        let range = |part: usize| part * part_len..count.min((part + 1) * part_len);
        let counts: Vec<Result<[usize; N]>> = parallel::map(count.div_ceil(part_len), 1, |part| {
            count_entries(range(part), rows, columns, &source)
        });
        let counts = counts.into_iter().collect::<Result<Vec<_>>>()?;

        let mut lists: [Coordinates; N] = std::array::from_fn(|matrix| {
            Coordinates::new(counts.iter().map(|part| part[matrix]).collect())
        });
        let mut outputs = lists.each_mut().map(Coordinates::outputs);
        let mut parts: Vec<[Output<'_>; N]> = (0..counts.len())
            .map(|_| {
                outputs
                    .each_mut()
                    .map(|outputs| outputs.next().unwrap_or_default())
            })
            .collect();
        drop(outputs);
        let mut tables = vec![[const { Vec::new() }; N]; parts.len()];
        let mut jobs: Vec<_> = parts.iter_mut().zip(&mut tables).collect();
        parallel::for_each_part(&mut jobs, 1, &|part, job| {
            let (outputs, tables) = &mut job[0];
            let outputs = outputs.each_mut().map(std::mem::take);
            **tables = fill(outputs, range(part).map(&source), &convert);
        });

        let mut matrix = 0;
        Ok(lists.map(|list| {
            let tables: Vec<_> = tables.iter().map(|part| part[matrix].as_slice()).collect();
            matrix += 1;
            list.finish(rows, columns, &tables)
        }))
    }

    fn table_len(&self) -> usize {
        self.table.len()
    }
}

/// How many entries of `range` each matrix has.
fn count_entries<const N: usize, Raw>(
    range: Range<usize>,
    rows: usize,
    columns: usize,
    source: impl Fn(usize) -> Entry<Raw>,
) -> Result<[usize; N]> {
    let mut counts = [0; N];
    for entry in range {
        let check = |axis, index, count| {
            if index < count {
                Ok(())
            } else {
                Err(Error::OutOfRange {
                    entry,
                    axis,
                    index,
                    count,
                })
            }
        };
        let found = source(entry);
        check("matrix", found.matrix, N)?;
        check("row", found.row as usize, rows)?;
        check("column", found.column as usize, columns)?;
        counts[found.matrix] += 1;
    }
    Ok(counts)
}

/// One matrix in coordinate form: its entries in the order of the list, with codes that refer to
/// their part's table.
struct Coordinates {
    part_lens: Vec<usize>,
    rows: Vec<u32>,
    terms: Vec<Term>,
}

/// The rows and terms that one part writes.
type Output<'a> = (&'a mut [u32], &'a mut [Term]);

/// Writes one part's entries, and returns its table for each matrix.
fn fill<const N: usize, Raw: Copy + Eq + Hash, F: Scalar>(
    outputs: [Output<'_>; N],
    entries: impl Iterator<Item = Entry<Raw>>,
    convert: impl Fn(Raw) -> F,
) -> [Vec<F>; N] {
    let minus_one = -F::ONE;
    let mut writers = outputs.map(|(rows, terms)| {
        let places = rows.iter_mut().zip(terms);
        (places, HashMap::<Raw, u32>::default(), Vec::new())
    });
    for entry in entries {
        let (places, codes, table) = &mut writers[entry.matrix];
        let code = codes.get(&entry.raw).copied().unwrap_or_else(|| {
            let code = match convert(entry.raw) {
                value if value == F::ONE => PLUS_ONE,
                value if value == minus_one => MINUS_ONE,
                value => {
                    table.push(value);
                    FIRST_IN_TABLE + table.len() as u32 - 1
                }
            };
            if codes.len() < MOST_REMEMBERED {
                codes.insert(entry.raw, code);
            }
            code
        });
        if let Some((row, term)) = places.next() {
            *row = entry.row;
            *term = [entry.column, code];
        }
    }
    writers.map(|(_, _, table)| table)
}

impl Coordinates {
    fn new(part_lens: Vec<usize>) -> Self {
        let len = part_lens.iter().sum();
        Self {
            part_lens,
            rows: vec![0; len],
            terms: vec![[0; 2]; len],
        }
    }

    fn outputs(&mut self) -> impl Iterator<Item = Output<'_>> {
        let lens = self.part_lens.iter().copied();
        cut(&mut self.rows, lens.clone()).zip(cut(&mut self.terms, lens))
    }

    fn finish<F: Scalar>(mut self, rows: usize, columns: usize, tables: &[&[F]]) -> Csr<F> {
        let table = self.join_tables(tables);
        self.sort_by_row();
        Csr {
            columns,
            row_starts: row_starts(&self.rows, rows),
            terms: self.terms,
            table,
        }
    }

    /// This is not generic, so that rayon's sort is compiled once for all fields.
    fn sort_by_row(&mut self) {
        if self.rows.par_windows(2).all(|pair| pair[0] <= pair[1]) {
            return;
        }
        let rows = std::mem::take(&mut self.rows);
        let terms = std::mem::take(&mut self.terms);
        let mut entries: Vec<_> = rows.into_par_iter().zip(terms).collect();
        entries.par_sort_unstable_by_key(|&(row, _)| row);
        (self.rows, self.terms) = entries.into_par_iter().unzip();
    }

    /// Puts the parts' tables end to end, and makes the codes refer to the whole.
    fn join_tables<F: Scalar>(&mut self, tables: &[&[F]]) -> Vec<F> {
        let lens = tables.iter().map(|table| table.len());
        let mut whole: Vec<F> = parallel::map(lens.clone().sum(), LEAST_PART, |_| F::ZERO);
        let starts =
            (lens.clone()).scan(
                0,
                |end, len| Some(std::mem::replace(end, *end + len) as u32),
            );
        let terms = cut(&mut self.terms, self.part_lens.iter().copied());
        let mut jobs: Vec<_> = cut(&mut whole, lens).zip(starts).zip(terms).collect();
        parallel::for_each_part(&mut jobs, 1, &|part, job| {
            let ((place, start), terms) = &mut job[0];
            let start = *start;
            place.copy_from_slice(tables[part]);
            for [_, code] in terms.iter_mut() {
                *code += if *code >= FIRST_IN_TABLE { start } else { 0 };
            }
        });
        whole
    }
}

/// Consecutive pieces of `slice` with these lengths.
fn cut<T>(
    mut slice: &mut [T],
    lens: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lens.map_while(move |len| slice.split_off_mut(..len))
}

/// For each row and one more, how many of the sorted `entry_rows` come before it.
fn row_starts(entry_rows: &[u32], rows: usize) -> Vec<u32> {
    let mut starts = vec![0; rows + 1];
    (starts.par_chunks_mut(LEAST_PART).enumerate()).for_each(|(part, starts)| {
        let first = part * LEAST_PART;
        let mut before = entry_rows.partition_point(|&row| (row as usize) < first);
        for (row, start) in (first as u32..).zip(starts) {
            before += (entry_rows[before..].iter())
                .take_while(|&&other| other < row)
                .count();
            *start = before as u32;
        }
    });
    starts
}
