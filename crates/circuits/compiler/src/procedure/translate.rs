//! From statements to steps. The integer locals of the `.wasm` are followed at compile time, and
//! leave nothing behind but the registers for indices.

use foldhash::HashMap;

use super::code::{Entry, FIXED_REGISTERS, Place, Procedure, Procedures, Step, ZERO_REGISTER};
use super::integer::Integer;
use super::region::{Cell, Cells, Footprint, Region, Surroundings};
use crate::error::{Result, unsupported};
use crate::lift::{Address, Base, CELL_BYTES, Source, Statement};

/// The procedures of one circuit, as they are made.
#[derive(Default)]
pub(crate) struct Translations {
    pub procedures: Procedures,
    /// The cell of each constant, by its address in the `.wasm`.
    constants: HashMap<i64, u32>,
    /// A function has a procedure for each size of result.
    functions: HashMap<(u32, u32), u32>,
    /// Those that are numbered but have no steps yet.
    waiting: Vec<(u32, u32)>,
    entries: HashMap<(u32, u32), u32>,
}

/// A region that has been translated.
pub(crate) struct Outlined {
    pub entry: u32,
    pub inputs: Vec<Cell>,
    pub outputs: Vec<Cell>,
}

/// The state of one procedure's translation.
pub(super) struct Translator<'a> {
    pub source: &'a Source<'a>,
    pub all: &'a mut Translations,
    pub region: Option<Region<'a>>,
    pub procedure: Procedure,
    pub locals: Vec<Option<Integer>>,
    /// The top of the stack, in bytes from the start of the frame.
    pub stack_top: i64,
    /// The cells of the result that a function may write.
    pub result_cells: u32,
    /// The steps before this one may be jumped over, so no later step is fused with them.
    pub last_label: usize,
    /// The jumps out of the innermost loop, which wait for their target.
    pub breaks: Vec<usize>,
}

impl Translations {
    /// The entry that runs `function`. Its arguments are the old values of its result's cells, and
    /// then the function's own.
    pub fn function_entry(
        &mut self,
        source: &Source<'_>,
        function: u32,
        results: u32,
        arguments: u32,
    ) -> Result<u32> {
        let procedure = self.function(function, results);
        self.translate_waiting(source)?;
        let entries = &mut self.procedures.entries;
        Ok(*self
            .entries
            .entry((procedure, arguments))
            .or_insert_with(|| {
                entries.push(Entry {
                    procedure,
                    frame: results,
                    inputs: (0..results + arguments).collect(),
                    outputs: (0..results).collect(),
                });
                entries.len() as u32 - 1
            }))
    }

    /// Cuts `statements` out of the template `name`. With a `start`, they are the body of a loop, which
    /// is entered at that statement.
    pub fn region(
        &mut self,
        source: &Source<'_>,
        name: &str,
        statements: &[Statement],
        start: Option<usize>,
        surroundings: &dyn Surroundings,
    ) -> Result<Outlined> {
        // The first pass finds what may be written. The second takes the other cells as constants in
        // indices, which leaves fewer arrays to pass. The third knows where the signals lie.
        let mut written: Option<Footprint> = None;
        let mut footprint = Footprint::default();
        let mut procedure = Procedure::default();
        for _ in 0..3 {
            let mut translator = Translator::new(source, self, name);
            translator.locals = surroundings
                .locals()
                .iter()
                .map(|it| it.map(Integer::from))
                .collect();
            translator.stack_top = surroundings.stack_top();
            translator.region = Some(Region {
                surroundings,
                earlier: written.clone().map(|written| Footprint {
                    signals: footprint.signals.clone(),
                    ..written
                }),
                footprint: Footprint::default(),
            });
            match start {
                Some(start) => translator.repeat(statements, start)?,
                None => drop(translator.block(statements)?),
            }
            translator.procedure.steps.push(Step::Return);
            footprint = translator.region.expect("it was set above").footprint;
            footprint.normalise();
            written.get_or_insert_with(|| footprint.clone());
            procedure = translator.procedure;
        }
        self.translate_waiting(source)?;

        let cells = |signals: &Cells, stack: &Cells| {
            Vec::from_iter(
                signals
                    .iter()
                    .map(Cell::Signal)
                    .chain(stack.iter().map(Cell::Stack)),
            )
        };
        let inputs = cells(&footprint.signals, &footprint.stack);
        let outputs = cells(&footprint.written_signals, &footprint.written_stack);
        let frame = footprint.signals.len;
        let position = |cell: &Cell| match *cell {
            Cell::Signal(signal) => footprint.signals.rank(signal),
            Cell::Stack(cell) => frame + cell,
        };
        self.procedures.entries.push(Entry {
            procedure: self.procedures.bodies.len() as u32,
            frame,
            inputs: inputs.iter().map(position).collect(),
            outputs: outputs.iter().map(position).collect(),
        });
        self.procedures.bodies.push(procedure);
        Ok(Outlined {
            entry: self.procedures.entries.len() as u32 - 1,
            inputs,
            outputs,
        })
    }

    /// The number of the procedure for `function`, which is translated later if it is new.
    pub(super) fn function(&mut self, function: u32, results: u32) -> u32 {
        *self
            .functions
            .entry((function, results))
            .or_insert_with(|| {
                self.waiting.push((function, results));
                self.procedures.bodies.push(Procedure::default());
                self.procedures.bodies.len() as u32 - 1
            })
    }

    fn translate_waiting(&mut self, source: &Source<'_>) -> Result<()> {
        while let Some((function, results)) = self.waiting.pop() {
            let name = source.name(function);
            let body = source.body(function)?;
            let mut translator = Translator::new(source, self, name);
            translator.result_cells = results;
            translator.locals = vec![
                Some(Base::Result.plus(0).into()),
                Some(Address::absolute(results.into()).into()),
            ];
            translator.locals.resize(body.locals, None);
            translator.block(&body.statements)?;
            let procedure = translator.procedure;
            self.procedures.bodies[self.functions[&(function, results)] as usize] = procedure;
        }
        Ok(())
    }

    pub(super) fn constant(&mut self, source: &Source<'_>, address: i64) -> Result<Place> {
        let pool = &mut self.procedures.constants;
        let offset = match self.constants.get(&address) {
            Some(&offset) => offset,
            None => {
                pool.push(source.constant_cell(address)?);
                self.constants.insert(address, pool.len() as u32 - 1);
                pool.len() as u32 - 1
            }
        };
        let register = ZERO_REGISTER;
        Ok(Place { register, offset })
    }
}

impl<'a> Translator<'a> {
    fn new(source: &'a Source<'a>, all: &'a mut Translations, name: &str) -> Self {
        Self {
            source,
            all,
            region: None,
            procedure: Procedure {
                name: name.to_owned(),
                registers: FIXED_REGISTERS,
                ..Procedure::default()
            },
            locals: Vec::new(),
            stack_top: 0,
            result_cells: 0,
            last_label: 0,
            breaks: Vec::new(),
        }
    }

    pub fn new_register(&mut self) -> u32 {
        self.procedure.registers += 1;
        self.procedure.registers - 1
    }

    /// The top of the stack, in cells from the start of the frame.
    pub fn stack_cells(&self) -> Result<u32> {
        let cells = Base::Stack.plus(self.stack_top).cell();
        cells.map_or_else(
            || {
                unsupported(format_args!(
                    "its frame is no multiple of {CELL_BYTES} bytes"
                ))
            },
            Ok,
        )
    }
}
