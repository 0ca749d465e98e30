//! Holding the given signals against a circuit's inputs. A generator that is given the wrong signals
//! says little, or gives a wrong witness.

use std::collections::HashSet;

use proofmill_formats::printable;

use crate::Cause;
use crate::inputs::Signal;
use crate::missing::{self, Entry};
use crate::names::outer_hashes;
use crate::nearby::Nearby;

/// Checks that each of `signals` has its size, which is 0 for an unknown one, and that together they
/// have the `expected` count of values. If some are missing, `inputs` is asked for all there are.
pub(crate) fn check(
    signals: &mut [Signal],
    sizes: &[usize],
    expected: usize,
    inputs: impl FnOnce() -> Result<Vec<Entry>, Cause>,
    nearby: &Nearby,
) -> Result<(), Cause> {
    for (signal, &expected) in signals.iter_mut().zip(sizes) {
        if expected == 0 && signal.count > 0 {
            return Err(Cause::Unknown(printable(&signal.name)));
        }
        if let Some(fault) = signal.fault.take() {
            return Err(fault);
        }
        if signal.count != expected {
            return Err(Cause::WrongSize {
                signal: printable(&signal.name),
                expected,
                found: signal.count,
            });
        }
    }
    check_distinct(signals)?;

    let found = sizes.iter().sum();
    if found < expected {
        let with_values = signals.iter().filter(|signal| signal.count > 0);
        let given: Vec<_> = with_values.map(|signal| signal.name.as_str()).collect();
        return Err(Cause::Missing {
            signals: missing::describe(inputs()?, &given, &nearby.text_with_inputs()),
            expected,
            found,
        });
    }
    Ok(())
}

/// Checks that no signal is given twice, nor both whole and by its fields.
fn check_distinct(signals: &[Signal]) -> Result<(), Cause> {
    // The generator tells names apart by their hashes alone.
    let mut hashes = HashSet::new();
    let twice = signals.iter().find(|signal| !hashes.insert(signal.hash));
    let repeated = twice.map(|signal| signal.name.as_str()).or_else(|| {
        let mut outer = signals.iter().flat_map(|signal| outer_hashes(&signal.name));
        outer.find_map(|(hash, name)| hashes.contains(&hash).then_some(name))
    });
    repeated.map_or(Ok(()), |name| Err(Cause::Repeated(printable(name))))
}
