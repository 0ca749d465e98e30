//! Running the Spend circuit for all its values but those of the Merkle path, which are most of
//! its cost and which [`path`] finds in parallel.

use std::ops::Range;

use bellman::{Circuit, ConstraintSystem, SynthesisError, Variable};
use bls12_381::Scalar;
use proofmill_device::timeline;
use sapling_crypto::NOTE_COMMITMENT_TREE_DEPTH;
use sapling_crypto::circuit::Spend;
use zeroize::Zeroizing;

use super::path::{self, LEADING_VALUES};
use crate::Error;
use crate::recorder::ForValues;

/// How the circuit's outermost namespaces for the levels start.
const LEVEL_NAME: &str = "merkle tree hash";

/// The values of `circuit`, which has `private` private variables.
pub(super) fn synthesise(circuit: Spend, private: usize) -> Result<ForValues, Error> {
    let _span = timeline::span("synthesise");
    let known = circuit.auth_path.iter().flatten();
    let known = known.map(|(sibling, is_right)| (sibling.to_bytes(), *is_right));
    let path = Zeroizing::new(known.collect::<Vec<_>>());
    let depth = usize::from(NOTE_COMMITMENT_TREE_DEPTH);
    let mut skipper = PathSkipper {
        recorder: ForValues::start(private),
        // The circuit's own code has the right errors for a path that is not whole.
        may_skip: path.len() == depth && circuit.auth_path.len() == depth,
        open: 0,
        is_in_level: false,
        levels: 0..0,
    };
    circuit.synthesize(&mut skipper)?;
    let mut recorder = skipper.recorder;
    let levels = skipper.levels;
    if !levels.is_empty() {
        path::fill(&mut recorder.private_values()[levels], &path);
    }
    Ok(recorder)
}

/// A constraint system that records zeros for the Merkle path, without asking for its values. A
/// gadget whose value is not asked for carries on without one, as it does at setup. Nothing after
/// the path needs a value from it.
struct PathSkipper {
    recorder: ForValues,
    may_skip: bool,
    /// How many namespaces are open.
    open: usize,
    is_in_level: bool,
    /// The private variables of the path so far.
    levels: Range<usize>,
}

impl ConstraintSystem<Scalar> for PathSkipper {
    type Root = Self;

    fn alloc<F, A, AR>(&mut self, name: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Scalar, SynthesisError>,
        A: FnOnce() -> AR,
        AR: Into<String>,
    {
        if self.is_in_level {
            let index = self.recorder.private_values().len();
            if self.levels.is_empty() {
                self.levels.start = index;
            }
            self.levels.end = index + 1;
        }
        // The first level's leading values are computed as usual, since they hold the leaf.
        if self.is_in_level && self.levels.len() > LEADING_VALUES {
            self.recorder.alloc(name, || Ok(Scalar::zero()))
        } else {
            self.recorder.alloc(name, value)
        }
    }

    fn alloc_input<F, A, AR>(&mut self, name: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Scalar, SynthesisError>,
        A: FnOnce() -> AR,
        AR: Into<String>,
    {
        self.recorder.alloc_input(name, value)
    }

    fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, _: LA, _: LB, _: LC) {}

    fn push_namespace<NR: Into<String>, N: FnOnce() -> NR>(&mut self, name: N) {
        if self.open == 0 {
            self.is_in_level = self.may_skip && name().into().starts_with(LEVEL_NAME);
        }
        self.open += 1;
    }

    fn pop_namespace(&mut self) {
        self.open -= 1;
        self.is_in_level &= self.open > 0;
    }

    fn get_root(&mut self) -> &mut Self {
        self
    }
}
