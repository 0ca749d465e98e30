//! The outline of a circuit file, as circom and other compilers write it.
//!
//! Section 3 gives each wire a label. Only `export.rs` needs those, and compilers differ on them: some
//! write 8 bytes for each, some 4, and some leave the section out but still count it.

use bytes::{Buf, Bytes};

use super::circuit::R1cs;
use super::constraints::{CONSTRAINTS, Constraints, HEADER};
use crate::container::{Container, Format, Section};
use crate::error::CauseExt;
use crate::mapping::while_unchanged;
use crate::recognise::CurveIdExt;
use crate::{Cause, CurveId, Error, FileKind, Prime, SnarkjsCurve};
use crate::{constructors, named};

pub(super) const GATES: Section = Section::new(4, "custom gates");
pub(super) const GATE_USES: Section = Section::new(5, "uses of custom gates");
pub(super) const FORMAT: Format = Format {
    kind: FileKind::R1cs,
    magic: *b"r1cs",
    version: 1,
    newest_version: 1,
    sections: &[HEADER, CONSTRAINTS, GATES, GATE_USES],
};

/// A wire that has a label or a term takes at least this many bytes of the file.
const LEAST_BYTES_PER_WIRE: usize = 4;
/// The wires that may have neither, such as unused inputs in a file without labels.
const MOST_UNMENTIONED_WIRES: usize = 1 << 16;

/// The sizes in a circuit file's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct R1csCounts {
    /// Wires, the constant included.
    pub wires: usize,
    /// Outputs, which are public.
    pub outputs: usize,
    /// Public inputs.
    pub public_inputs: usize,
    /// Private inputs, including those that the optimiser left without a wire.
    pub private_inputs: usize,
    /// Signals before optimisation.
    pub labels: u64,
    /// The number of constraints.
    pub constraints: usize,
}

/// A circuit file whose outline has been checked. It may be over any prime and use custom gates,
/// so it can be inspected but not always proved.
pub struct AnyR1cs {
    name: String,
    prime: Prime,
    counts: R1csCounts,
    has_custom_gates: bool,
    lists: Bytes,
}

impl AnyR1cs {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let file_bytes = bytes.len();
        let container = Container::index_until(&FORMAT, bytes, has_all_constraints)?;
        let mut header = container.section(HEADER)?;
        let prime = Prime::new(&header.prime()?)?;
        let counts = R1csCounts {
            wires: header.count()?,
            outputs: header.count()?,
            public_inputs: header.count()?,
            private_inputs: header.count()?,
            labels: header.take(8)?.get_u64_le(),
            constraints: header.count()?,
        };
        // Setups allocate by the number of wires, and nothing else ties it to the file's size.
        if counts.wires > file_bytes / LEAST_BYTES_PER_WIRE + MOST_UNMENTIONED_WIRES {
            let problem = format!("counts {} wires in only {file_bytes} bytes", counts.wires);
            return Err(Cause::malformed(HEADER, problem));
        }
        let gate_uses = container.optional(GATE_USES).map(|mut uses| uses.count());
        Ok(Self {
            name,
            prime,
            counts,
            has_custom_gates: gate_uses.transpose()?.is_some_and(|uses| uses > 0),
            lists: container.section(CONSTRAINTS)?.rest(),
        })
    }

    /// The field of the coefficients.
    pub fn prime(&self) -> &Prime {
        &self.prime
    }

    /// What the header says.
    pub fn counts(&self) -> R1csCounts {
        self.counts
    }

    /// Whether the circuit has gates beside its rank-1 constraints.
    pub fn has_custom_gates(&self) -> bool {
        self.has_custom_gates
    }

    /// Finds the constraints, and checks every wire and coefficient in them.
    pub fn constraints(&self) -> Result<Constraints, Error> {
        let R1csCounts {
            wires, constraints, ..
        } = self.counts;
        let public = (self.counts.outputs).saturating_add(self.counts.public_inputs);
        let index =
            || Constraints::index(&self.prime, wires, public, constraints, self.lists.clone());
        while_unchanged(&[&self.lists], || named(&self.name, index))
    }

    /// The circuit, if its coefficients are scalars of `E`. Custom gates are left out.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<R1cs<E::ScalarField>, Error> {
        named(&self.name, || self.prime.curve()?.require(E::ID))?;
        self.constraints().map(R1cs::over)
    }
}

/// Whether a file that ends after these sections has lost nothing that constrains a witness.
pub(super) fn has_all_constraints(found: &Container) -> bool {
    let has = |section| found.optional(section).is_some();
    let defines_gates =
        (found.optional(GATES)).is_some_and(|mut gates| gates.count().ok() != Some(0));
    has(HEADER) && has(CONSTRAINTS) && (has(GATE_USES) || !defines_gates)
}

/// A circuit file whose outline has been checked. It is on a curve, and has no custom gates.
pub struct R1csFile {
    file: AnyR1cs,
    curve: CurveId,
}

impl R1csFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let file = AnyR1cs::outline(name, bytes)?;
        let curve = file.prime.curve()?;
        if file.has_custom_gates {
            return Err(Cause::CustomGates);
        }
        Ok(Self { file, curve })
    }

    /// The curve whose scalars the coefficients are.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// What the header says.
    pub fn counts(&self) -> R1csCounts {
        self.file.counts
    }

    /// Finds the constraints, and checks every wire and coefficient in them.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<R1cs<E::ScalarField>, Error> {
        self.file.parse::<E>()
    }
}
