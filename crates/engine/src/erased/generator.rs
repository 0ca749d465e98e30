//! circom's witness generators, on whichever field they turn out to be.

use proofmill_arith::Secret;
use proofmill_formats::{Source, write_wtns};
use proofmill_witness::{AnyGenerator, Inputs};
pub use proofmill_witness::{Cancel, Events, Limits};

use super::curve::on_curve;
use super::protocol::KeyInfo;
use super::witness::Witness;
use crate::error::Result;
use crate::output::{OutputFault, Outputs};
use crate::typed::cores::calculate_among;

/// A `.wasm` compiled for this machine. Any number of threads may use it at once.
pub struct Generator(AnyGenerator);

impl Generator {
    /// Compiles it, unless the disk cache has it. No later change to its folder affects a witness,
    /// or puts a wrong name in a message.
    pub fn open(source: Source, limits: Limits) -> Result<Self> {
        Ok(Self(AnyGenerator::open(&source, limits)?))
    }

    /// The program that a `.wasm` compiles to, as text.
    pub fn listing(source: Source) -> Result<String> {
        Ok(AnyGenerator::listing(&source)?)
    }

    /// Compiles and caches now whatever some inputs might call for later.
    pub fn prepare(&self) -> Result<()> {
        Ok(self.0.prepare()?)
    }

    /// Gives `sink` each line that the circuit logs, escaped for terminals. Lines may hold secrets.
    pub fn with_log(self, sink: fn(&str)) -> Self {
        Self(self.0.with_log(sink))
    }

    /// Like [`Self::with_log`], with `events` among the lines. `symbols` replaces the `.sym` nearby.
    pub fn for_debugging(
        self,
        symbols: Option<Source>,
        events: Events,
        sink: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Self> {
        let generator = match symbols {
            Some(symbols) => self.0.with_symbols(&symbols)?,
            None => self.0,
        };
        Ok(Self(generator.with_events(events)?.with_log(sink)))
    }

    /// Checks that its witnesses will fit `key`.
    pub fn check_fits(&self, key: &KeyInfo) -> Result<()> {
        Ok(self.0.check_fits(key.circom_curve()?, key.wires)?)
    }

    /// Runs the circuit on the JSON in `inputs`. The witness is for proving, so the circuit must be
    /// on a curve. If no proof results from it, the generator is named as its source.
    pub fn calculate(&self, inputs: Source) -> Result<Witness> {
        self.calculate_until(inputs, &Cancel::new())
    }

    /// The same, unless `cancel` stops it first. The cause is then `Cancelled`.
    pub fn calculate_until(&self, inputs: Source, cancel: &Cancel) -> Result<Witness> {
        let inputs = Inputs::from_bytes(&inputs.name, &inputs.bytes)?;
        let name = Some(self.0.name().to_owned());
        on_curve!(self.0.curve()?, E => {
            Ok(Witness::new::<E>(name, self.0.calculate::<E>(&inputs, cancel)?))
        })
    }

    /// The same for one of so many `jobs` that are under way. Among many, it keeps to one core.
    pub fn calculate_among(&self, jobs: usize, inputs: Source, cancel: &Cancel) -> Result<Witness> {
        calculate_among(jobs, || self.calculate_until(inputs, cancel))
    }

    /// Runs a circuit over any prime, and writes a `.wtns` file.
    pub fn write_witness(&self, inputs: Source, output: Outputs<1>) -> Result<()> {
        let inputs = Inputs::from_bytes(&inputs.name, &inputs.bytes)?;
        let values = self.0.calculate_plain(&inputs, &Cancel::new())?;
        output.stream(&mut |out| write_wtns(self.0.prime(), &values, out))
    }

    /// The same file, in memory.
    pub fn witness_file(&self, inputs: Source) -> Result<Secret<u8>> {
        /// More than the headers of a `.wtns` take, over any prime.
        const HEADER_BYTES: usize = 256;
        let inputs = Inputs::from_bytes(&inputs.name, &inputs.bytes)?;
        let values = self.0.calculate_plain(&inputs, &Cancel::new())?;
        let mut file = Secret::with_capacity(HEADER_BYTES + values.len());
        write_wtns(self.0.prime(), &values, &mut *file).map_err(OutputFault::Write)?;
        Ok(file)
    }
}

/// Checks that `inputs` are a JSON object within the limits, which needs no generator. A command
/// does so first, since compiling one can take seconds.
pub fn check_inputs(inputs: &Source) -> Result<()> {
    Ok(Inputs::from_bytes(&inputs.name, &inputs.bytes).map(drop)?)
}
