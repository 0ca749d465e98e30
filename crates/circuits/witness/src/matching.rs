//! Holding the given signals against a circuit's inputs. A generator that is given the wrong signals
//! says little, or gives a wrong witness.

use proofmill_formats::printable;

use crate::Cause;
use crate::inputs::{Signal, check_distinct};
use crate::missing::{self, Entry};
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
