//! The names of a circuit's signals, from the `.sym` file that circom writes.
//!
//! Each line is `label,wire,component,name`, such as `13,11,0,main.spend[1].each`.

use crate::Cause;

/// One signal, as a line of the file describes it.
pub struct Symbol<'a> {
    /// Its number among all signals, before optimisation.
    pub label: usize,
    /// Its place in the witness, unless the optimiser removed it. circom 0.5 then gives a place
    /// past the end.
    pub wire: Option<usize>,
    /// circom 2 gives the number of its component's template here, and circom 0.5 the number of the
    /// component itself.
    pub component: usize,
    /// Its full name, which is not yet safe to print.
    pub name: &'a str,
}

impl<'a> Symbol<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut columns = line.splitn(4, ',');
        Some(Self {
            label: columns.next()?.parse().ok()?,
            wire: columns.next()?.parse::<isize>().ok()?.try_into().ok(),
            component: columns.next()?.parse().ok()?,
            name: columns.next()?,
        })
    }
}

/// Gives `visit` each signal in `text`. If the text turns out not to describe a circuit of `wires`
/// wires, this fails, and what `visit` saw must not be used.
pub fn scan_symbols<'a>(
    text: &'a str,
    wires: usize,
    visit: &mut dyn FnMut(Symbol<'a>),
) -> Result<(), Cause> {
    let mut highest_wire = 0;
    // circom 0.5 numbers the signals that it removed after the wires. It shows itself by what
    // circom 2 never writes: wires out of order, or a component above that of `main`.
    let mut is_from_old_circom = false;
    let mut main = None;
    for line in text.lines() {
        if line.trim().is_empty() {
            continue;
        }
        let symbol = Symbol::parse(line.trim()).ok_or(Cause::WrongSymbols)?;
        is_from_old_circom |= symbol.wire.is_some_and(|wire| wire <= highest_wire)
            || symbol.component > *main.get_or_insert(symbol.component);
        highest_wire = highest_wire.max(symbol.wire.unwrap_or(0));
        visit(symbol);
    }
    let named = highest_wire.saturating_add(1);
    if named < wires || (named > wires && !is_from_old_circom) {
        return Err(Cause::WrongSymbols);
    }
    Ok(())
}
