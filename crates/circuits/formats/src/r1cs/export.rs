//! A whole circuit as text, in the two forms of snarkjs: JSON, and a line for each constraint.

use std::collections::BTreeMap;
use std::io::{self, Write};

use bytes::{Buf, Bytes};
use num_bigint::BigUint;

use super::constraints::{CONSTRAINTS, Constraints, HEADER};
use super::file::{AnyR1cs, FORMAT, GATE_USES, GATES, has_all_constraints};
use crate::container::{Container, Format, Reader, Section};
use crate::error::CauseExt;
use crate::json::JsonWriter;
use crate::limbs::u32_at;
use crate::{Cause, Error, Source, escaped, named, scan_symbols};

const LABELS: Section = Section::new(3, "labels");
const WITH_LABELS: Format = Format {
    sections: &[HEADER, CONSTRAINTS, LABELS, GATES, GATE_USES],
    ..FORMAT
};

/// A circuit file of which every section has been checked, so that writing it out cannot fail halfway.
pub struct WholeR1cs {
    file: AnyR1cs,
    constraints: Constraints,
    /// A label of 8 or 4 bytes for each wire, or nothing.
    labels: Bytes,
    gates: Option<Gates>,
}

/// Custom gates, which are templates that the prover must know by name.
#[derive(Default)]
struct Gates {
    /// Each template's name, and its parameters as plain field elements.
    templates: Vec<(String, Bytes)>,
    /// The number of a template, and a `u64` for each of the signals that it is applied to.
    uses: Vec<(usize, Bytes)>,
}

impl WholeR1cs {
    /// Reads a circuit over any prime.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let file = AnyR1cs::from_bytes(&source.name, source.bytes.clone())?;
        let constraints = file.constraints()?;
        named(&source.name, || {
            let bytes = source.bytes.clone();
            let container = Container::index_until(&WITH_LABELS, bytes, has_all_constraints)?;
            let labels = container.optional(LABELS).map(Reader::rest);
            let labels = labels.unwrap_or_default();
            let wires = file.counts().wires;
            if ![0, 4 * wires, 8 * wires].contains(&labels.len()) {
                let problem = format!("has {} bytes for {wires} wires", labels.len());
                return Err(Cause::malformed(LABELS, problem));
            }
            let gates = container.optional(GATES).zip(container.optional(GATE_USES));
            let gates = gates.map(|sections| Gates::read(sections, file.prime().width()));
            Ok(Self {
                file,
                constraints,
                labels,
                gates: gates.transpose()?,
            })
        })
    }

    /// Writes what `snarkjs r1cs export json` does.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let prime = self.file.prime();
        let counts = self.file.counts();
        let no_gates = Gates::default();
        let gates = self.gates.as_ref().unwrap_or(&no_gates);
        JsonWriter::new(out).object(|json| {
            json.member("n8")?.value(prime.width())?;
            json.member("prime")?.integer(prime.bytes())?;
            json.member("nVars")?.value(counts.wires)?;
            json.member("nOutputs")?.value(counts.outputs)?;
            json.member("nPubInputs")?.value(counts.public_inputs)?;
            json.member("nPrvInputs")?.value(counts.private_inputs)?;
            json.member("nLabels")?.value(counts.labels)?;
            json.member("nConstraints")?.value(counts.constraints)?;
            json.member("useCustomGates")?.value(self.gates.is_some())?;
            let rows = (0..counts.constraints).map(|row| sides(&self.file, &self.constraints, row));
            json.member("constraints")?
                .list(rows, |json, sides| json.list(sides, write_side))?;
            let labels = self
                .labels
                .chunks((self.labels.len() / counts.wires).max(1));
            json.member("map")?.list(labels, write_number)?;
            gates.write(json, prime.width())
        })
    }
}

fn write_side(json: &mut JsonWriter<'_>, terms: BTreeMap<usize, BigUint>) -> io::Result<()> {
    json.object(|json| {
        (terms.iter()).try_for_each(|(wire, value)| json.member(wire)?.value(value.to_string()))
    })
}

fn write_number(json: &mut JsonWriter<'_>, mut bytes: &[u8]) -> io::Result<()> {
    json.value(bytes.get_uint_le(bytes.len()))
}

impl Gates {
    fn read((mut templates, mut uses): (Reader, Reader), width: usize) -> Result<Self, Cause> {
        let mut gates = Self::default();
        for _ in 0..templates.count()? {
            let rest = templates.clone().rest();
            let length = rest.iter().take_while(|&&byte| byte != 0).count();
            let name = templates.take(length + 1)?;
            let name = String::from_utf8_lossy(&name[..length]).into_owned();
            let parameters = templates.count()?;
            let parameters = templates.take(parameters.saturating_mul(width))?;
            gates.templates.push((name, parameters));
        }
        for _ in 0..uses.count()? {
            let start = uses.take(8)?;
            let signals = uses.take((u32_at(&start, 4) as usize).saturating_mul(8))?;
            gates.uses.push((u32_at(&start, 0) as usize, signals));
        }
        Ok(gates)
    }

    fn write(&self, json: &mut JsonWriter<'_>, width: usize) -> io::Result<()> {
        let templates = json.member("customGates")?;
        templates.list(&self.templates, |json, (name, parameters)| {
            json.object(|json| {
                json.member("templateName")?.value(name.as_str())?;
                let parameters = parameters.chunks(width);
                json.member("parameters")?
                    .list(parameters, JsonWriter::integer)
            })
        })?;
        let uses = json.member("customGatesUses")?;
        uses.list(&self.uses, |json, (template, signals)| {
            json.object(|json| {
                json.member("id")?.value(*template)?;
                json.member("signals")?
                    .list(signals.chunks(8), write_number)
            })
        })
    }
}

/// A, B and C of one constraint, by wire. Terms on the same wire add up, as they do in a proof.
fn sides(file: &AnyR1cs, constraints: &Constraints, row: usize) -> [BTreeMap<usize, BigUint>; 3] {
    constraints.terms(row).map(|terms| {
        let mut side = BTreeMap::<_, BigUint>::new();
        for (wire, coefficient) in terms {
            let sum = side.entry(wire).or_default();
            *sum += BigUint::from_bytes_le(coefficient);
            if *sum >= *file.prime().integer() {
                *sum -= file.prime().integer();
            }
        }
        side
    })
}

/// A circuit's constraints, with the names of their wires.
pub struct NamedR1cs {
    file: AnyR1cs,
    constraints: Constraints,
    /// Empty for a wire that has no name. Signals that share a wire are joined by `|`.
    names: Vec<String>,
}

impl NamedR1cs {
    /// Reads a circuit over any prime, and its `.sym` file if there is one.
    pub fn read(circuit: &Source, symbols: Option<&Source>) -> Result<Self, Error> {
        let file = AnyR1cs::from_bytes(&circuit.name, circuit.bytes.clone())?;
        let constraints = file.constraints()?;
        let mut names = vec![String::new(); file.counts().wires];
        if let Some(symbols) = symbols {
            let text = symbols.text()?;
            let wires = names.len();
            named(&symbols.name, || {
                scan_symbols(&text, wires, &mut |symbol| {
                    if let Some(name) = symbol.wire.and_then(|wire| names.get_mut(wire)) {
                        let separator = if name.is_empty() { "" } else { "|" };
                        name.extend([separator, &escaped(symbol.name)]);
                    }
                })
            })?;
        }
        // A signal that circom 0.5 found to be the constant follows the constant's own name.
        names[0] = match names[0].as_str() {
            "" => "1".to_owned(),
            others => format!("one|{others}"),
        };
        Ok(Self {
            file,
            constraints,
            names,
        })
    }

    /// Writes the lines of `snarkjs r1cs print`, such as `[ 2main.a ] * [ main.b ] - [ main.c ] = 0`.
    pub fn write_lines(&self, out: &mut dyn Write) -> io::Result<()> {
        let one = BigUint::from(1u8);
        for row in 0..self.constraints.count() {
            let sides = sides(&self.file, &self.constraints, row);
            for (opening, side) in ["[ ", " ] * [ ", " ] - [ "].iter().zip(sides) {
                out.write_all(opening.as_bytes())?;
                for (index, (wire, coefficient)) in side.into_iter().enumerate() {
                    out.write_all(if index > 0 { b" +" } else { b"" })?;
                    if coefficient != one {
                        write!(out, "{coefficient}")?;
                    }
                    match self.names[wire].as_str() {
                        "" => write!(out, "w[{wire}]"),
                        name => out.write_all(name.as_bytes()),
                    }?;
                }
            }
            out.write_all(b" ] = 0\n")?;
        }
        Ok(())
    }
}
