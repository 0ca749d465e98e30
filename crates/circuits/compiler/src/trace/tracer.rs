//! The state of the tracing of one template.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use crate::error::Unsupported;
use crate::graph::{Builder, Value};
use crate::lift::{Address, Source, Statement};
use crate::procedure::Translations;

/// Why a statement was not traced.
pub(super) enum Halt {
    /// An index or a way out of a block depends on signals. The statement has changed nothing yet.
    Dynamic,
    /// A function has run for too long, or made too many nodes, to be worth unrolling.
    TooLong,
    Unsupported(Unsupported),
}

impl From<Unsupported> for Halt {
    fn from(reason: Unsupported) -> Self {
        Self::Unsupported(reason)
    }
}

/// Where control goes after a statement.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Next,
    Break,
    Return(Option<Address>),
    /// An assertion has been added that this path is not taken.
    Fail,
}

/// What the tracing of all templates shares.
#[derive(Default)]
pub(super) struct Shared {
    pub translations: Translations,
    /// The value of each constant's cell, by its address.
    pub constant_cells: HashMap<i64, Value>,
    /// The functions that could not be traced on arguments that depend on signals.
    pub dynamic_functions: HashSet<u32>,
    /// Those that are too long on any arguments.
    pub long_functions: HashSet<u32>,
    pub effort: Effort,
    /// Whether a loop that passes many cells to its regions may become one region, and whether one has.
    pub may_roll_up: bool,
    pub has_rolled_up: bool,
}

/// What tracing has gone through so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// The statements traced.
    pub steps: u64,
    /// The cells passed to regions and back.
    pub passed_cells: u64,
}

/// One call of a template, of a function, or of the code that creates a component.
pub(super) struct Activation {
    /// `None` for one whose value was lost in a branch or a region.
    pub locals: Vec<Option<Address>>,
    /// Present for a function, which can become a procedure as a whole.
    pub budget: Option<Budget>,
}

/// How far a function is traced.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub last_step: u64,
    pub largest_graph: usize,
}

/// What one arm of a branch on signals has done, which is undone before the other is traced.
#[derive(Default)]
pub(super) struct Branch {
    /// Each cell of the stack that has been written, with its old value.
    pub cells: Vec<(u32, Value)>,
    /// Likewise for the words of records.
    pub words: Vec<(Word, Option<Address>)>,
    /// The subcomponents whose last input it has set, as in `c.in <-- x ? a : b`. Both arms must have the
    /// same, and they run after the branch.
    pub runs: Vec<Run>,
}

/// The number of a record, and of a word in it.
pub(super) type Word = (usize, usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Run {
    /// The function of its template.
    pub template: u32,
    pub first_signal: u32,
}

pub(super) struct Tracer<'a> {
    pub source: &'a Source<'a>,
    pub shared: &'a mut Shared,
    pub builder: Builder<'a>,
    pub name: &'a str,
    pub statements: &'a [Statement],
    /// The signals of the template's first instance, with those of its subcomponents.
    pub signal_count: u32,

    /// The cells of the stack from the template's frame up. Those past the end are undefined.
    pub stack: Vec<Value>,
    /// The top of the stack, in bytes.
    pub stack_top: i64,
    /// The words of the component's record, and of those of its subcomponents.
    pub records: Vec<Vec<Option<Address>>>,
    /// The values of the signals that have been read or written in the current `epoch`.
    pub signals: HashMap<u32, (u32, Value)>,
    /// It advances whenever signals may have changed unseen.
    pub epoch: u32,
    pub activation: Activation,
    pub depth: usize,

    /// 1 where the statement being traced is reached, and otherwise 0.
    pub path: Value,
    /// The first signal that may belong to a subcomponent whose run has been put off.
    pub first_unready: u32,
    /// The innermost branch on signals.
    pub branch: Option<Branch>,
    /// The cells of the frame that steer loops and indices, in order.
    pub steering: OnceCell<Vec<u32>>,
}
