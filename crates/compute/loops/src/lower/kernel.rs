//! The parameters and functions that `kernels/loop.cl` expects.

use proofmill_device::Fault;

use super::printer::{Frame, Printer, Value};
use super::types::{Libraries, Lowering, Type, Types};
use crate::analysis::{Region, Summary, Term};
use crate::operand::{Operand, Usage};
use crate::pending::TOTAL_ALIGNMENT;
use crate::tree::Loop;

/// Each vector takes a pointer and a length, which is 16 bytes of a kernel's arguments, of which
/// OpenCL promises 1,024.
const MOST_VECTORS: usize = 48;
/// A record holds one total for each reducer. It must fit in the least shared memory that OpenCL
/// promises.
const MOST_RECORD_BYTES: usize = 32 << 10;

/// A loop's kernel text, with what is needed to compile, analyse and launch it.
pub(crate) struct Lowered {
    pub text: String,
    pub libraries: Libraries,
    pub summary: Summary,
    pub faults: Vec<Fault>,
    pub record_bytes: usize,
}

/// Prints `tree` for the types of `operands` and the values of those that are constants.
pub(crate) fn lower(tree: &'static Loop, operands: &[Operand<'_>]) -> Lowering<Lowered> {
    if operands.iter().flat_map(Operand::parts).count() > MOST_VECTORS {
        return Err("a loop uses at most 48 vectors; keep a long list as rows of one vector");
    }
    let mut printer = Printer {
        tree,
        types: Types::default(),
        totals: Vec::new(),
        lines: Vec::new(),
        names_made: 0,
        summary: Summary::default(),
        region: 0,
        faults: Vec::new(),
    };
    printer.summary.regions.push(Region {
        inner: None,
        nanoseconds: 0.5,
    });
    let mut frame = Frame::new(&tree.scope, operands);
    printer.parameters(operands)?;
    let record_bytes = printer.reducers(&mut frame)?;
    printer.iteration(&mut frame)?;
    Ok(Lowered {
        text: format!(
            "{}{}\n\n",
            printer.types.definitions,
            printer.lines.join("\n")
        ),
        libraries: printer.types.libraries,
        summary: printer.summary,
        faults: printer.faults,
        record_bytes,
    })
}

impl Printer {
    /// Prints the macros `PARAMETERS`, `ARGUMENTS` and `REDUCES`. The parameters are in the order
    /// in which `gpu::Launch` passes them.
    fn parameters(&mut self, operands: &[Operand<'_>]) -> Lowering<()> {
        let axes = 0..self.tree.iteration.parameters.len();
        let ranges: Vec<_> = axes
            .flat_map(|axis| {
                [
                    ("u64".into(), format!("start{axis}")),
                    ("u32".into(), format!("count{axis}")),
                ]
            })
            .collect();
        let mut rest = Vec::new();
        for (number, operand) in operands.iter().enumerate() {
            match operand {
                Operand::Value {
                    kind,
                    is_constant: false,
                    ..
                } => {
                    let of = match self.types.of(&kind.element_type)? {
                        Type::Flag => Type::Word,
                        other => other,
                    };
                    rest.push((self.types.name(&of), format!("value{number}")));
                }
                Operand::Storage(storage) => {
                    let element = self.types.of(&storage.kind.element_type)?;
                    let constness = if storage.usage == Usage::Read {
                        "const "
                    } else {
                        ""
                    };
                    let pointer = format!("{constness}GLOBAL {} *", self.types.name(&element));
                    for part in 0..storage.parts.len() {
                        let suffix = if storage.is_list {
                            format!("p{part}")
                        } else {
                            String::new()
                        };
                        rest.push((
                            format!("{pointer}RESTRICT"),
                            format!("vector{number}{suffix}"),
                        ));
                        rest.push(("u64".into(), format!("length{number}{suffix}")));
                    }
                    if storage.is_list {
                        self.choose(
                            &format!("vector{number}"),
                            storage.parts.len(),
                            &format!("({pointer})0"),
                        );
                        self.choose(&format!("length{number}"), storage.parts.len(), "0");
                    }
                }
                _ => {}
            }
        }
        let list = |flags: &str, show: fn(&(String, String)) -> String| {
            let ranges = ranges.iter().map(show).collect::<Vec<_>>().join(", ");
            let rest: String = rest.iter().map(|one| format!(", {}", show(one))).collect();
            format!("{ranges} {flags}{rest}")
        };
        let parameters = list("FLAGS_PARAMETER", |(of, name)| format!("{of} {name}"));
        self.lines.extend([
            format!("#define PARAMETERS {parameters}"),
            format!(
                "#define ARGUMENTS {}",
                list("FLAGS_ARGUMENT", |(_, name)| name.clone())
            ),
            format!("#define REDUCES {}", self.tree.reducers.len()),
        ]);
        Ok(())
    }

    /// Prints a macro that picks one of a list's parameters. An array of them would live in memory
    /// instead of registers.
    fn choose(&mut self, name: &str, len: usize, beyond: &str) {
        let choices: String = (0..len)
            .map(|part| format!("part == {part} ? {name}p{part} : "))
            .collect();
        self.lines
            .push(format!("#define {name}(part) ({choices}{beyond})"));
    }

    /// Prints the type `totals` and the functions `identity` and `combine`. Returns the size of
    /// that type in bytes.
    fn reducers(&mut self, frame: &mut Frame<'_>) -> Lowering<usize> {
        let reducers = self.tree.reducers;
        if reducers.is_empty() {
            return Ok(0);
        }
        let (mut lines, identities) = self.in_block(|this| {
            (reducers
                .iter()
                .map(|reducer| this.node(frame, &reducer.identity)))
            .collect::<Lowering<Vec<_>>>()
        })?;
        self.totals = identities
            .iter()
            .map(|identity| identity.of.clone())
            .collect();
        let mut members = String::new();
        let mut bytes = 0;
        for (position, of) in self.totals.iter().enumerate() {
            members += &format!(
                " {} m{position} ALIGNED({TOTAL_ALIGNMENT});",
                self.types.name(of)
            );
            let size = self
                .types
                .bytes(of)
                .ok_or("a total is a field element, a point, an integer or an array")?;
            bytes += size.next_multiple_of(TOTAL_ALIGNMENT);
        }
        if bytes > MOST_RECORD_BYTES {
            return Err("a loop's totals take at most 32 KiB; use `batch!` for so many");
        }
        self.lines
            .push(format!("typedef struct {{{members} }} totals;"));

        let texts: Vec<_> = identities
            .into_iter()
            .map(|identity| identity.text)
            .collect();
        lines.extend([
            format!("totals own = {{{}}};", texts.join(", ")),
            "return own;".into(),
        ]);
        self.print_block("\nINLINE totals identity(PARAMETERS)".into(), lines);

        let (mut lines, ()) = self.in_block(|this| {
            (0..reducers.len()).try_for_each(|position| {
                let term = Value::new(format!("other.m{position}"), this.totals[position].clone());
                this.contribute(frame, position, term)
            })
        })?;
        lines.push("return own;".into());
        self.print_block(
            "\nINLINE totals combine(totals own, totals other, PARAMETERS)".into(),
            lines,
        );
        Ok(bytes)
    }

    /// Prints the function `iteration`. It recovers the indices from `step` as the digits of a
    /// mixed-radix number, with the last range fastest. In a batch the first index comes from
    /// `row`.
    fn iteration(&mut self, frame: &mut Frame<'_>) -> Lowering<()> {
        let tree = self.tree;
        let outermost = usize::from(self.tree.is_batch);
        self.summary.regions[0].nanoseconds = 0.5;
        let (mut lines, _) = self.in_block(|this| {
            let mut indices = Vec::new();
            for axis in (0..tree.iteration.parameters.len()).rev() {
                let distance = match axis {
                    _ if axis < outermost => "row".into(),
                    _ if axis == outermost => "step".into(),
                    _ => format!("step % count{axis}"),
                };
                let mut index =
                    this.define("index", Type::Index, &format!("start{axis} + {distance}"));
                index.term = Some(this.add_term(Term::Axis(axis)));
                indices.insert(0, index);
                if axis > outermost {
                    this.lines.push(format!("step /= count{axis};"));
                }
            }
            this.call(frame, &tree.iteration, indices)
        })?;
        let opening = if tree.reducers.is_empty() {
            "\nINLINE void iteration(u32 row, u32 step, PARAMETERS)"
        } else {
            lines.push("return own;".into());
            "\nINLINE totals iteration(totals own, u32 row, u32 step, PARAMETERS)"
        };
        self.print_block(opening.into(), lines);
        Ok(())
    }
}
