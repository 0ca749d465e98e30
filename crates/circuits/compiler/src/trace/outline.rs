//! Cutting a region out of a template, where a loop or an index depends on signals.

use foldhash::HashSet;

use super::calls::SIGNALS_WORD;
use super::tracer::{Effort, Tracer};
use crate::error::{Result, unsupported};
use crate::field::Wide;
use crate::lift::{Address, Atom, Base, Expression, STACK_POINTER, Statement};
use crate::procedure::{Cell, Surroundings};

/// How many statements are searched for a use of an address that a region has computed.
const LOOKAHEAD: usize = 256;
/// The longest array of signals that an index may reach into.
const LONGEST_ARRAY: u32 = 1 << 20;
/// A loop becomes one region once its regions have been passed so many cells, and more for each statement
/// than running that in a procedure would cost.
const ROLL_UP: Excess = Excess {
    cells: 1 << 12,
    for_each_step: 4,
};
/// Passing a cell takes a sixtieth of a statement's time in wasmtime, which beyond this is as fast.
const GIVE_UP: Excess = Excess {
    cells: 1 << 21,
    for_each_step: 32,
};

/// A limit on the cells that are passed to regions.
struct Excess {
    cells: u64,
    for_each_step: u64,
}

impl Excess {
    fn is_reached(&self, start: Effort, now: Effort) -> bool {
        let most = self.for_each_step * (now.steps - start.steps);
        now.passed_cells - start.passed_cells > most.max(self.cells)
    }
}

impl Tracer<'_> {
    /// Outlines the turns that are left of a loop which began at `start`, if that pays, and tells whether
    /// it did. A region gets the whole of each array that it indexes, so one for each turn of
    /// `b[i] <-- a[(i + shift) % n]` would take n² cells.
    pub(super) fn roll_up(&mut self, body: &[Statement], start: Effort) -> Result<bool> {
        let is_due = self.shared.may_roll_up
            && self.activation.budget.is_none()
            && ROLL_UP.is_reached(start, self.shared.effort);
        if !is_due || body.iter().any(sets_up_component) {
            return Ok(false);
        }
        self.shared.has_rolled_up = true;
        self.outline_loop(body, 0).map(|()| true)
    }

    /// Outlines the rest of a loop, from the statement `start` of its body.
    pub(super) fn outline_loop(&mut self, body: &[Statement], start: usize) -> Result<()> {
        self.call_region(body, Some(start))
    }

    /// Outlines the first of `statements` and those that need its addresses, and gives their number.
    pub(super) fn outline(&mut self, statements: &[Statement]) -> Result<usize> {
        let region = &statements[..region_length(statements)];
        if region.iter().any(Statement::can_leave) {
            return unsupported("it leaves a block on a condition on signals");
        }
        self.call_region(region, None)?;
        Ok(region.len())
    }

    fn call_region(&mut self, statements: &[Statement], start: Option<usize>) -> Result<()> {
        let mut translations = std::mem::take(&mut self.shared.translations);
        let region = translations.region(self.source, self.name, statements, start, self)?;
        self.shared.translations = translations;

        self.shared.effort.passed_cells += (region.inputs.len() + region.outputs.len()) as u64;
        if GIVE_UP.is_reached(Effort::default(), self.shared.effort) {
            return unsupported(
                "it indexes a long array by a signal, in each turn of a loop over components",
            );
        }

        let arguments = region.inputs.iter().map(|&cell| self.read_cell(cell));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let call = self.builder.call(region.entry, self.path, &arguments);
        let outputs = self.builder.outputs(call, region.outputs.len() as u32);
        for (cell, output) in region.outputs.iter().zip(outputs) {
            self.write_cell(*cell, output)?;
        }

        let mut has_call = false;
        for statement in statements {
            statement.walk(&mut |inner| {
                has_call |= matches!(inner, Statement::Call { .. });
                if let Some(local) = inner.assigned() {
                    self.activation.locals[local as usize] = None;
                }
            });
        }
        if has_call {
            self.forget_above_top()?;
        }
        Ok(())
    }

    /// The cells that the template uses as indices, or in the condition of a loop.
    fn find_steering(&self) -> Vec<u32> {
        let mut cells = Vec::new();
        let mut note = |address: &Expression| {
            let base = address
                .as_offset_local()
                .and_then(|it| self.activation.locals[it as usize]);
            let in_frame = base.filter(|base| base.base == Base::Stack);
            cells.extend(
                in_frame.and_then(|it| Base::Stack.plus(it.offset + address.constant).cell()),
            );
        };
        let mut visit = |statement: &Statement| {
            for expression in statement.expressions() {
                expression.walk(&mut |atom| {
                    if let Atom::Index(cell) = atom {
                        note(cell);
                    }
                });
            }
            if let Statement::Loop(body) = statement {
                let condition = body.iter().take_while(|it| !it.can_leave());
                condition
                    .flat_map(Statement::expressions)
                    .for_each(&mut note);
            }
        };
        self.statements.iter().for_each(|it| it.walk(&mut visit));
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// The first signal of each subcomponent so far.
    fn subcomponents(&self) -> impl Iterator<Item = u32> {
        self.records
            .iter()
            .filter_map(|record| (*record.get(SIGNALS_WORD)?)?.cell())
    }
}

impl Surroundings for Tracer<'_> {
    fn locals(&self) -> &[Option<Address>] {
        &self.activation.locals
    }

    fn stack_top(&self) -> i64 {
        self.stack_top
    }

    fn stack_cells(&self) -> u32 {
        self.stack.len() as u32
    }

    fn load(&self, address: Address) -> Result<Address> {
        Tracer::load(self, address)
    }

    fn record_words(&self, record: u32) -> usize {
        self.records[record as usize].len()
    }

    fn constant(&self, cell: u32) -> Option<Wide> {
        self.builder.constants.get(*self.stack.get(cell as usize)?)
    }

    fn array_end(&self, first: Cell, is_write: bool) -> u32 {
        let top = self.top_cell().unwrap_or(0) as u32;
        match first {
            Cell::Stack(first) if is_write => {
                let steering = self.steering.get_or_init(|| self.find_steering());
                let mut after = steering[steering.partition_point(|&cell| cell <= first)..].iter();
                let next = after.find(|&&cell| self.read_stack(cell).is_constant());
                next.map_or(top, |&next| next.min(top))
            }
            Cell::Stack(_) => top,
            Cell::Signal(first) => {
                let next = self.subcomponents().filter(|&start| start > first).min();
                next.unwrap_or(self.signal_count)
                    .min(first.saturating_add(LONGEST_ARRAY))
            }
        }
    }
}

/// Whether it creates a component, or counts one's inputs down. Both store to its record.
fn sets_up_component(statement: &Statement) -> bool {
    let mut stores = false;
    statement.walk(&mut |inner| {
        if let Statement::Store { address, .. } = inner {
            stores |= address.as_constant() != Some(STACK_POINTER);
        }
    });
    stores
}

/// One statement of circom is several here, which pass addresses on in locals. A region goes on to the
/// last that reads a local which it has set.
fn region_length(statements: &[Statement]) -> usize {
    let mut length = 1;
    let mut set_inside = HashSet::default();
    let mut set_since = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        if index >= length + LOOKAHEAD || (index > 0 && set_inside.is_empty()) {
            break;
        }
        let mut is_needed = index == 0;
        statement.walk(&mut |inner| {
            for expression in inner.expressions() {
                expression.walk(&mut |atom| {
                    is_needed |= matches!(atom, Atom::Local(local) if set_inside.contains(local));
                });
            }
            if let Some(local) = inner.assigned() {
                set_inside.remove(&local);
                set_since.push(local);
            }
        });
        if is_needed {
            length = index + 1;
            set_inside.extend(set_since.drain(..));
        }
    }
    length
}
