//! Questions about a circuit that need no key. It may be over any prime, and use custom gates.

use std::path::Path;

use num_bigint::BigUint;
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{AnyR1cs, AnyWtns, CurveId, R1csCounts, Source};
use proofmill_groth16::{failing_constraints, unsatisfied};
use rayon::prelude::*;

use super::curve::on_curve;
use super::listing::{Assignment, Names};
use crate::error::{Error, Result};

/// How many failing constraints are written out.
const MOST_LISTED: usize = 100;

/// What an `.r1cs` says of itself.
pub struct CircuitInfo {
    /// Its curve, as `snarkjs r1cs info` spells it, if its prime belongs to one that is known here.
    pub curve: Option<&'static str>,
    /// Its prime, in decimal.
    pub prime: String,
    /// Its sizes.
    pub counts: R1csCounts,
    /// Whether it has gates beside the constraints that are counted.
    pub has_custom_gates: bool,
}

/// Reads a circuit's header, which is believed only if the constraints bear it out.
pub fn circuit_info(circuit: Source) -> Result<CircuitInfo> {
    let file = AnyR1cs::from_bytes(&circuit.name, circuit.bytes)?;
    file.constraints()?;
    let curve = file.prime().curve().ok().map(|curve| match curve {
        CurveId::Bn254 => "bn-128",
        CurveId::Bls12_381 => "bls12-381",
    });
    Ok(CircuitInfo {
        curve,
        prime: file.prime().integer().to_string(),
        counts: file.counts(),
        has_custom_gates: file.has_custom_gates(),
    })
}

/// How to write out the constraints that fail. With neither names nor values, they are only numbered.
#[derive(Default)]
pub struct CheckOptions {
    /// The circuit's `.sym` file. By default it is the one beside the `.r1cs`, if there is one.
    pub symbols: Option<Source>,
    /// Whether to show the signals' values, which are secret.
    pub shows_values: bool,
}

/// What checking a witness against a circuit found.
pub struct Checked {
    /// How many constraints the circuit has.
    pub constraints: usize,
    /// Whether it also has custom gates. A file does not say what they compute, so they go unchecked.
    pub has_custom_gates: bool,
    /// Lines that write out the first constraints that fail. They are safe to print.
    pub listing: Vec<String>,
    /// Whether the witness satisfies every constraint.
    pub verdict: Result<()>,
}

/// Checks a `.wtns` against every rank-1 constraint. An error here means that it could not be checked.
pub fn check_witness(circuit: Source, witness: Source, options: CheckOptions) -> Result<Checked> {
    while_unchanged(&[&circuit.bytes, &witness.bytes], || {
        let r1cs = AnyR1cs::from_bytes(&circuit.name, circuit.bytes.clone())?;
        let wtns = AnyWtns::from_bytes(&witness.name, witness.bytes.clone())?;
        let R1csCounts {
            wires, constraints, ..
        } = r1cs.counts();
        wtns.check_fits(r1cs.prime(), wires)?;
        let failing = find_failing(&r1cs, &wtns)?;
        let mut checked = Checked {
            constraints,
            has_custom_gates: r1cs.has_custom_gates(),
            listing: Vec::new(),
            verdict: Ok(()),
        };
        if !failing.is_empty() {
            checked.listing = list(&r1cs, &wtns, &failing, circuit.path.as_deref(), options)?;
            let error = Error::from(unsatisfied(&failing, constraints));
            checked.verdict = Err(error.about(&witness.name));
        }
        Ok(checked)
    })
}

/// A curve's scalars have fast arithmetic. Any other prime takes `BigUint`'s.
fn find_failing(r1cs: &AnyR1cs, wtns: &AnyWtns) -> Result<Vec<usize>> {
    if let Ok(curve) = r1cs.prime().curve() {
        return on_curve!(curve, E => {
            Ok(failing_constraints(&r1cs.parse::<E>()?, &wtns.parse::<E>()?)?)
        });
    }
    let constraints = r1cs.constraints()?;
    let assignment = Assignment::new(&constraints, r1cs.prime(), wtns.plain_values()?);
    let fails = |&row: &usize| {
        let [a, b, c]: [BigUint; 3] = assignment.sides(row);
        a * b % r1cs.prime().integer() != c
    };
    Ok((0..constraints.count())
        .into_par_iter()
        .filter(fails)
        .collect())
}

/// `path` is the circuit's.
fn list(
    r1cs: &AnyR1cs,
    wtns: &AnyWtns,
    failing: &[usize],
    path: Option<&Path>,
    options: CheckOptions,
) -> Result<Vec<String>> {
    let beside = || {
        let path = path?.with_extension("sym");
        path.is_file().then(|| Source::open(path))
    };
    let symbols = options.symbols.map(Ok).or_else(beside);
    if symbols.is_none() && !options.shows_values {
        log::info!("a .sym file from `circom --sym` would show the failing constraints by name");
        return Ok(Vec::new());
    }

    let constraints = r1cs.constraints()?;
    let assignment = Assignment::new(&constraints, r1cs.prime(), wtns.plain_values()?);
    let rows = &failing[..failing.len().min(MOST_LISTED)];
    let wires = rows
        .iter()
        .flat_map(|&row| assignment.shown_wires(row))
        .collect();
    let names = symbols.map(|source| Names::read(&source?, r1cs.counts().wires, &wires));
    // The verdict stands without the names.
    let names = names.and_then(|names| names.inspect_err(|error| log::warn!("{error}")).ok());
    let names = names.unwrap_or_default();

    let mut lines = Vec::new();
    for &row in rows {
        lines.push(assignment.equation(row, &names));
        if options.shows_values {
            lines.extend(assignment.values(row, &names));
        }
    }
    if failing.len() > rows.len() {
        lines.push(format!(
            "and {} more constraints",
            failing.len() - rows.len()
        ));
    }
    Ok(lines)
}
