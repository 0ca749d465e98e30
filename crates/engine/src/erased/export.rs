//! Binary files as text, which is written as it is produced and so may be of any length.

use std::io::{self, Write};

use proofmill_ceremony::phase1::{Ptau, json_writer};
use proofmill_formats::json::JsonWriter;
use proofmill_formats::mapping::{check_unchanged, while_unchanged};
use proofmill_formats::{AnyWtns, Bytes, NamedR1cs, Source, WholeR1cs};
use proofmill_groth16::{ZkeyFile, write_zkey_json};

use super::curve::on_curve;
use crate::error::Result;
use crate::output::Outputs;

type Fill = Box<dyn Fn(&mut dyn Write) -> io::Result<()>>;

/// A file that has been checked, and is ready to be written out as snarkjs would write it.
pub struct Export {
    input: Bytes,
    fill: Fill,
}

impl Export {
    /// A line for each constraint of an `.r1cs`. Without a `.sym` file, wires go by their numbers.
    pub fn constraints(circuit: Source, symbols: Option<Source>) -> Result<Self> {
        Self::new(&circuit, || {
            let named = NamedR1cs::read(&circuit, symbols.as_ref())?;
            Ok(Box::new(move |out| named.write_lines(out)))
        })
    }

    /// An `.r1cs` over any prime, as JSON.
    pub fn circuit(source: Source) -> Result<Self> {
        Self::new(&source, || {
            let whole = WholeR1cs::read(&source)?;
            Ok(Box::new(move |out| whole.write_json(out)))
        })
    }

    /// A `.wtns` over any prime, as JSON.
    pub fn witness(source: Source) -> Result<Self> {
        Self::new(&source, || {
            let file = AnyWtns::from_bytes(&source.name, source.bytes.clone())?;
            let values = source.bytes.slice_ref(file.plain_values()?);
            let width = file.prime().width();
            Ok(Box::new(move |out| {
                JsonWriter::new(out).list(values.chunks(width), JsonWriter::integer)
            }))
        })
    }

    /// A `.zkey`, as JSON.
    pub fn key(source: Source) -> Result<Self> {
        Self::new(&source, || {
            let file = ZkeyFile::from_bytes(&source.name, source.bytes.clone())?;
            on_curve!(file.curve(), E => {
                let key = file.parse::<E>()?;
                Ok(Box::new(move |out| write_zkey_json(&key, out)))
            })
        })
    }

    /// A `.ptau`, as JSON.
    pub fn powers(source: Source) -> Result<Self> {
        Self::new(&source, || {
            let ptau = Ptau::open(&source)?;
            on_curve!(ptau.curve(), E => Ok(Box::new(json_writer::<E>(&ptau)?)))
        })
    }

    fn new(source: &Source, read: impl FnOnce() -> Result<Fill>) -> Result<Self> {
        Ok(Self {
            input: source.bytes.clone(),
            fill: while_unchanged(&[&source.bytes], read)?,
        })
    }

    /// Writes the text to a file, whole or not at all.
    pub fn save(&self, output: Outputs<1>) -> Result<()> {
        while_unchanged(&[&self.input], || {
            output.stream(&mut |out| {
                (self.fill)(out)?;
                // Failing here keeps the file from appearing. The caller gets the better message.
                check_unchanged(&self.input).map_err(io::Error::other)
            })
        })
    }

    /// Writes the text to `out`, whose own failure is the inner error.
    pub fn write(&self, out: &mut dyn Write) -> Result<io::Result<()>> {
        while_unchanged(&[&self.input], || Ok((self.fill)(out)))
    }
}
