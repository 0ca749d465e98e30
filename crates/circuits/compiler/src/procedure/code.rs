//! The instructions of procedures.
//!
//! The machine's memory is an array of cells: the constants, then the cells that an entry keeps below
//! its frame, then the stack. The stack is the generator's own, cell for cell and temporaries included,
//! so even an index that strays from its array finds what it would find there, or an undefined cell.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::field::{Operator, Wide};

/// What a cell holds before anything is written to it. No field element has the top bit.
pub(crate) const UNDEFINED: Wide = [0, 0, 0, 1 << 63];

#[inline(always)]
pub(crate) fn is_defined(cell: &Wide) -> bool {
    cell[3] >> 63 == 0
}

/// Each call has its own registers, which hold the numbers of cells. These three are set on entry.
pub(super) const ZERO_REGISTER: u32 = 0;
pub(super) const FRAME_REGISTER: u32 = 1;
/// For a function, where its result goes. For a region, where the signals that it uses lie.
pub(super) const OUTSIDE_REGISTER: u32 = 2;
pub(super) const FIXED_REGISTERS: u32 = 3;

/// The cell at `offset` from the one that `register` points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Place {
    pub register: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Step {
    /// Writes the result to both `out` and `copy`, since circom computes into a temporary.
    Apply {
        operator: Operator,
        out: Place,
        copy: Place,
        a: Place,
        b: Place,
    },
    Copy {
        to: Place,
        from: Place,
        count: u32,
    },
    /// Copies one cell to `count` cells.
    Fill {
        to: Place,
        from: Place,
        count: u32,
    },
    /// `register = base + stride cell`. The run stops if the cell is negative or huge.
    Index {
        register: u32,
        base: u32,
        stride: u32,
        cell: Place,
    },
    /// `register = base + stride index`, where all three are registers.
    Advance {
        register: u32,
        base: u32,
        stride: u32,
        index: u32,
    },
    /// `register = a b`, likewise.
    Multiply {
        register: u32,
        a: u32,
        b: u32,
    },
    /// Points `register` at the signals of a subcomponent. The next `cases` steps are `Case`s, and the
    /// register `index` says which of them it is.
    Pick {
        register: u32,
        index: u32,
        cases: u32,
    },
    /// The cell, counted from `OUTSIDE_REGISTER`. The run stops if there is none.
    Case(Option<u32>),
    /// The run stops if `register - base` is more than `most`.
    Bound {
        register: u32,
        base: u32,
        most: u32,
    },
    /// The run stops unless the cell holds `value`.
    Expect {
        cell: Place,
        value: u32,
    },
    Jump(u32),
    /// Jumps if the cell's being other than 0 is `when`.
    Branch {
        cell: Place,
        when: bool,
        target: u32,
    },
    /// An `Apply`, and a `Branch` on its result.
    Test {
        operator: Operator,
        out: Place,
        a: Place,
        b: Place,
        when: bool,
        target: u32,
    },
    /// The jump back to the start of a loop that is a `Sweep`.
    Sweep(u32),
    /// The callee's frame starts so many cells above the caller's.
    Call {
        procedure: u32,
        frame: u32,
        result: Place,
    },
    Return,
    Fail,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Procedure {
    pub name: String,
    pub steps: Vec<Step>,
    pub registers: u32,
    /// The cells of its frame, and of the arguments that it writes above that.
    pub cells: u32,
}

/// How a graph calls a procedure. Cells are counted from the first after the constants.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(super) procedure: u32,
    /// Where the frame starts.
    pub(super) frame: u32,
    /// The cell of each argument.
    pub inputs: Vec<u32>,
    /// The cell of each output.
    pub outputs: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Procedures {
    pub(super) constants: Vec<Wide>,
    pub(super) bodies: Vec<Procedure>,
    pub entries: Vec<Entry>,
}

impl Procedures {
    /// The bytes that they take in memory.
    pub fn bytes(&self) -> usize {
        let steps = self.bodies.iter().map(|it| size_of_val(&it.steps[..]));
        let cells = self
            .entries
            .iter()
            .map(|it| 4 * (it.inputs.len() + it.outputs.len()));
        size_of_val(&self.constants[..]) + steps.chain(cells).sum::<usize>()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.register {
            ZERO_REGISTER => write!(f, "constant[{}]", self.offset),
            register => write!(f, "r{register}[{}]", self.offset),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Apply {
                operator,
                out,
                copy,
                a,
                b,
            } => {
                if copy != out {
                    write!(f, "{copy} = ")?;
                }
                write!(f, "{out} = {operator:?} {a} {b}")
            }
            Self::Copy { to, from, count } => write!(f, "{to} = Copy {count} from {from}"),
            Self::Fill { to, from, count } => write!(f, "{to} = Fill {count} with {from}"),
            Self::Index {
                register,
                base,
                stride,
                cell,
            } => write!(f, "r{register} = r{base} + {stride} * {cell}"),
            Self::Advance {
                register,
                base,
                stride,
                index,
            } => write!(f, "r{register} = r{base} + {stride} * r{index}"),
            Self::Multiply { register, a, b } => write!(f, "r{register} = r{a} * r{b}"),
            Self::Pick {
                register,
                index,
                cases,
            } => write!(f, "r{register} = Pick r{index} of {cases}"),
            Self::Bound {
                register,
                base,
                most,
            } => write!(f, "Require r{register} <= r{base} + {most}"),
            Self::Expect { cell, value } => write!(f, "Require {cell} == {value}"),
            Self::Jump(target) => write!(f, "Jump {target}"),
            Self::Branch { cell, when, target } => {
                write!(
                    f,
                    "Jump {target} if {cell} {} 0",
                    if *when { "!=" } else { "==" }
                )
            }
            Self::Test {
                operator,
                out,
                a,
                b,
                when,
                target,
            } => {
                let relation = if *when { "!=" } else { "==" };
                write!(
                    f,
                    "Jump {target} if ({out} = {operator:?} {a} {b}) {relation} 0"
                )
            }
            Self::Sweep(target) => write!(f, "Jump {target} after all turns but the last"),
            Self::Call {
                procedure,
                frame,
                result,
            } => {
                write!(
                    f,
                    "{result} = Call procedure {procedure} at r{FRAME_REGISTER}[{frame}]"
                )
            }
            Self::Case(_) | Self::Return | Self::Fail => write!(f, "{self:?}"),
        }
    }
}

impl fmt::Display for Procedures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, constant) in self.constants.iter().enumerate() {
            writeln!(
                f,
                "constant[{number}] = {}",
                crate::field::integer::to_biguint(constant)
            )?;
        }
        for (number, entry) in self.entries.iter().enumerate() {
            writeln!(f, "entry {number} runs procedure {}", entry.procedure)?;
        }
        for (number, procedure) in self.bodies.iter().enumerate() {
            writeln!(
                f,
                "\nprocedure {number}, from {}",
                procedure.name.escape_debug()
            )?;
            for (line, step) in procedure.steps.iter().enumerate() {
                writeln!(f, "{line:5}: {step}")?;
            }
        }
        Ok(())
    }
}
