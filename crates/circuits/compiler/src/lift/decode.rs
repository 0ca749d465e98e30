//! From the stack machine of WebAssembly to statements.
//!
//! Operands wait on a stack as expressions. One that a statement could change is first saved in a new
//! local, so that the trees keep the order of the code.

use wasmparser::{BlockType, MemArg, Operator as Wasm, OperatorsReader, ValType};

use super::idioms::simplify_loop;
use super::library::FIELD_PREFIX;
use super::module::Module;
use super::syntax::{Atom, Body, Callee, Condition, Expression, STACK_POINTER, Statement, Test};
use crate::error::{Result, Unsupported, unsupported};
use crate::field::Operator;

pub(super) const RESERVE_STACK: &str = "reserveStackFr";
/// Blocks inside blocks, and atoms in one expression. Both are walked by recursion.
const DEEPEST: usize = 512;

enum Operand {
    Integer(Expression),
    Truth(Condition),
}

/// What a branch to a label does. circom writes each loop as a `block` around a `loop`.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Break,
    Repeat,
    Other,
}

/// How a list of statements ended.
#[derive(PartialEq)]
enum Ending {
    End,
    Else,
    Repeat,
}

struct Decoder<'a, 'b> {
    module: &'b Module<'a>,
    reader: OperatorsReader<'a>,
    results: usize,
    labels: Vec<Label>,
    stack: Vec<Operand>,
    statements: Vec<Statement>,
    /// Saved operands take the locals from here on, and give them back with the stack.
    first_spare_local: u32,
    next_local: u32,
    most_locals: u32,
}

pub(super) fn decode(module: &Module<'_>, function: u32) -> Result<Body> {
    let Some(body) = &module.functions[function as usize].body else {
        return unsupported("it calls an unknown import");
    };
    let signature = module.signature(function);
    let mut locals = signature.params().len() as u32;
    for declaration in body.get_locals_reader()? {
        locals += declaration?.0;
    }
    let mut decoder = Decoder {
        module,
        reader: body.get_operators_reader()?,
        results: signature.results().len(),
        labels: Vec::new(),
        stack: Vec::new(),
        statements: Vec::new(),
        first_spare_local: locals,
        next_local: locals,
        most_locals: locals,
    };
    let (statements, _) = decoder.block(Label::Other)?;
    Ok(Body {
        locals: decoder.most_locals as usize,
        statements,
    })
}

impl Decoder<'_, '_> {
    fn block(&mut self, label: Label) -> Result<(Vec<Statement>, Ending)> {
        if self.labels.len() == DEEPEST {
            return unsupported("its blocks nest too deeply");
        }
        let is_whole_function = self.labels.is_empty();
        let outer = std::mem::take(&mut self.statements);
        self.labels.push(label);
        let ending = loop {
            match self.reader.read()? {
                Wasm::End => break Ending::End,
                Wasm::Else => break Ending::Else,
                Wasm::Br { relative_depth: 0 } if label == Label::Repeat => break Ending::Repeat,
                operator => self.operator(operator)?,
            }
        };
        if is_whole_function {
            self.operator(Wasm::Return)?;
        }
        self.labels.pop();

        let mut statements = std::mem::replace(&mut self.statements, outer);
        let is_last = |it: &Statement| matches!(it, Statement::Fail | Statement::Return(_));
        if let Some(last) = statements.iter().position(is_last) {
            statements.truncate(last + 1);
        }
        Ok((statements, ending))
    }

    fn operator(&mut self, operator: Wasm<'_>) -> Result<()> {
        match operator {
            Wasm::I32Const { value } => self.push(Expression::constant((value as u32).into())),
            Wasm::LocalGet { local_index } => self.push(local(local_index)),
            Wasm::LocalSet { local_index } | Wasm::LocalTee { local_index } => {
                let value = self.pop()?;
                self.emit(Statement::Set(local_index, value))?;
                if matches!(operator, Wasm::LocalTee { .. }) {
                    self.push(local(local_index));
                }
            }
            Wasm::I32Add | Wasm::I32Sub | Wasm::I32Eq => {
                let [a, b] = self.pop_all()?;
                let sign = if operator == Wasm::I32Add { 1 } else { -1 };
                let sum = add_scaled(a, sign, b)?;
                if operator == Wasm::I32Eq {
                    self.push_test(Test::Integer(sum), true);
                } else {
                    self.push(sum);
                }
            }
            Wasm::I32Mul => {
                let [a, b] = self.pop_all()?;
                let product = match (a.as_constant(), b.as_constant()) {
                    (Some(factor), _) => add_scaled(Expression::default(), factor, b)?,
                    (_, Some(factor)) => add_scaled(Expression::default(), factor, a)?,
                    _ => nested(Atom::Product(Box::new([a, b])))?,
                };
                self.push(product);
            }
            Wasm::I32LtU => {
                let operands = self.pop_all()?;
                self.push_test(Test::Below(operands), false);
            }
            Wasm::I32Eqz => {
                let Condition { test, is_negated } = self.pop_condition()?;
                self.push_test(test, !is_negated);
            }
            Wasm::I32Load { memarg } => {
                let address = displaced(self.pop()?, memarg)?;
                self.push(nested(Atom::Load(address))?);
            }
            Wasm::I32Store { memarg } => {
                let [address, value] = self.pop_all()?;
                let address = displaced(address, memarg)?;
                self.emit(Statement::Store { address, value })?;
            }
            Wasm::Drop => drop(self.pop()?),
            Wasm::Call { function_index } => self.call(function_index)?,
            Wasm::CallIndirect { type_index, .. } => {
                let callee = Callee::Table(self.pop()?);
                self.call_with(callee, type_index)?;
            }
            Wasm::Return => {
                let value = (self.results > 0).then(|| self.pop()).transpose()?;
                self.emit(Statement::Return(value))?;
            }
            Wasm::If {
                blockty: BlockType::Empty,
            } => self.branch()?,
            Wasm::If {
                blockty: BlockType::Type(ValType::I32),
            } => self.choose()?,
            Wasm::Block {
                blockty: BlockType::Empty,
            } => self.repeat()?,
            Wasm::Br { relative_depth } if self.is_break(relative_depth) => {
                self.emit(Statement::Break)?;
            }
            Wasm::BrIf { relative_depth } if self.is_break(relative_depth) => {
                let condition = self.pop_condition()?;
                self.emit(Statement::If {
                    condition,
                    then: vec![Statement::Break],
                    otherwise: Vec::new(),
                })?;
            }
            _ => return unsupported(format_args!("it has the instruction {operator:?}")),
        }
        Ok(())
    }

    /// Whether the label is the end of the innermost loop.
    fn is_break(&self, depth: u32) -> bool {
        let mut labels = self.labels.iter().rev();
        labels.position(|&label| label == Label::Break) == Some(depth as usize)
    }

    fn branch(&mut self) -> Result<()> {
        let condition = self.pop_condition()?;
        self.require_empty_stack()?;
        let (then, ending) = self.block(Label::Other)?;
        self.stack.clear();
        let has_else = ending == Ending::Else;
        let otherwise = if has_else {
            self.block(Label::Other)?.0
        } else {
            Vec::new()
        };
        self.stack.clear();
        self.emit(Statement::If {
            condition,
            then,
            otherwise,
        })
    }

    /// A branch that gives an integer, as for the size of an array that differs between components.
    fn choose(&mut self) -> Result<()> {
        let condition = self.pop_condition()?;
        // The operands that wait are saved, and the arms keep clear of their locals.
        let mut waiting = Vec::new();
        for operand in std::mem::take(&mut self.stack) {
            let Operand::Integer(value) = operand else {
                return Err(unstructured());
            };
            let saved = self.new_local();
            self.statements.push(Statement::Set(saved, value));
            waiting.push(Operand::Integer(local(saved)));
        }
        let result = self.new_local();
        let outer_locals = std::mem::replace(&mut self.first_spare_local, self.next_local);
        let mut arm = |expected: Ending| {
            let (mut statements, ending) = self.block(Label::Other)?;
            statements.push(Statement::Set(result, self.pop()?));
            let is_whole = ending == expected && self.stack.is_empty();
            is_whole.then_some(statements).ok_or_else(unstructured)
        };
        let then = arm(Ending::Else)?;
        let otherwise = arm(Ending::End)?;
        self.statements.push(Statement::If {
            condition,
            then,
            otherwise,
        });
        self.first_spare_local = outer_locals;
        self.stack = waiting;
        self.push(local(result));
        Ok(())
    }

    fn repeat(&mut self) -> Result<()> {
        self.require_empty_stack()?;
        let blockty = BlockType::Empty;
        self.expect(Wasm::Loop { blockty })?;
        self.labels.push(Label::Break);
        let (body, ending) = self.block(Label::Repeat)?;
        self.labels.pop();
        if ending != Ending::Repeat {
            return Err(unstructured());
        }
        self.expect(Wasm::End)?;
        self.expect(Wasm::End)?;
        self.require_empty_stack()?;
        self.statements.extend(simplify_loop(body));
        Ok(())
    }

    fn expect(&mut self, expected: Wasm<'_>) -> Result<()> {
        (self.reader.read()? == expected)
            .then_some(())
            .ok_or_else(unstructured)
    }

    fn require_empty_stack(&self) -> Result<()> {
        self.stack.is_empty().then_some(()).ok_or_else(unstructured)
    }

    fn call(&mut self, function: u32) -> Result<()> {
        let name = self.module.name(function);
        if let Some(name) = name.strip_prefix(FIELD_PREFIX) {
            return self.call_library(name);
        }
        match name {
            RESERVE_STACK => {
                let bytes = self.pop()?;
                let address = Expression::constant(STACK_POINTER);
                let old_top = self.new_local();
                self.push(local(old_top));
                let load = Statement::Set(old_top, Expression::atom(Atom::Load(address.clone())));
                self.statements.push(load);
                let value = add_scaled(bytes, 1, local(old_top))?;
                self.emit(Statement::Store { address, value })
            }
            "buildBufferMessage" => self.pop_all::<2>().map(drop),
            "printErrorMessage" => self.emit(Statement::Fail),
            "exceptionHandler" => self.pop().and_then(|_| self.emit(Statement::Fail)),
            "copyFr2SharedRWMemory" => {
                let cell = self.pop()?;
                self.emit(Statement::Log(Some(cell)))
            }
            "buildLogMessage" => self.pop().map(drop),
            "showSharedRWMemory" => Ok(()),
            "writeBufferMessage" => {
                // The newline that ends a `log` is stored straight into the buffer for messages.
                let fills_buffer = |it: &mut Statement| {
                    matches!(it, Statement::Store { address, value }
                        if address.as_constant().and(value.as_constant()).is_some())
                };
                while self.statements.pop_if(fills_buffer).is_some() {}
                self.emit(Statement::Log(None))
            }
            _ => {
                let signature = self.module.functions[function as usize].signature;
                self.call_with(Callee::Function(function), signature)
            }
        }
    }

    fn call_library(&mut self, name: &str) -> Result<()> {
        match name {
            "toInt" => {
                let cell = self.pop()?;
                self.push(nested(Atom::Index(cell))?);
                return Ok(());
            }
            "isTrue" => {
                let cell = self.pop()?;
                self.push_test(Test::Cell(cell), false);
                return Ok(());
            }
            "copy" => {
                let [to, from] = self.pop_all()?;
                let count = Expression::constant(1);
                return self.emit(Statement::Copy { to, from, count });
            }
            _ => {}
        }
        let Some(operator) = operator_named(name) else {
            return unsupported(format_args!("it calls {FIELD_PREFIX}{name} itself"));
        };
        let last = self.pop()?;
        let operands = match name {
            "neg" | "lnot" | "bnot" => [last.clone(), last],
            "gt" | "geq" => [last, self.pop()?],
            _ => [self.pop()?, last],
        };
        let out = self.pop()?;
        self.emit(Statement::Apply {
            operator,
            out,
            operands,
        })
    }

    fn call_with(&mut self, callee: Callee, signature: u32) -> Result<()> {
        let signature = &self.module.signatures[signature as usize];
        let mut arguments = Vec::new();
        for _ in signature.params() {
            arguments.insert(0, self.pop()?);
        }
        let result = (!signature.results().is_empty()).then(|| self.new_local());
        self.stack
            .extend(result.map(|it| Operand::Integer(local(it))));
        self.emit(Statement::Call {
            callee,
            arguments,
            result,
        })
    }

    /// Appends `statement`, after saving the operands that it could change.
    fn emit(&mut self, statement: Statement) -> Result<()> {
        let assigned = match statement {
            Statement::Set(local, _) => Some(local),
            _ => None,
        };
        for place in 0..self.stack.len() {
            let Operand::Integer(waiting) = &self.stack[place] else {
                return Err(unstructured());
            };
            let mut can_change = false;
            waiting.walk(&mut |atom| match atom {
                Atom::Local(local) => can_change |= assigned == Some(*local),
                _ => can_change |= assigned.is_none(),
            });
            if can_change {
                let saved = self.new_local();
                self.statements.push(Statement::Set(
                    saved,
                    waiting_at(&mut self.stack, place, saved),
                ));
            }
        }
        self.statements.push(statement);
        if self.stack.is_empty() {
            self.next_local = self.first_spare_local;
        }
        Ok(())
    }

    fn new_local(&mut self) -> u32 {
        self.next_local += 1;
        self.most_locals = self.most_locals.max(self.next_local);
        self.next_local - 1
    }

    fn push(&mut self, value: Expression) {
        self.stack.push(Operand::Integer(value));
    }

    fn push_test(&mut self, test: Test, is_negated: bool) {
        (self.stack).push(Operand::Truth(Condition { test, is_negated }));
    }

    fn pop(&mut self) -> Result<Expression> {
        match self.stack.pop() {
            Some(Operand::Integer(value)) => Ok(value),
            _ => Err(unstructured()),
        }
    }

    /// The top N operands, in the order in which they were pushed.
    fn pop_all<const N: usize>(&mut self) -> Result<[Expression; N]> {
        let mut values: [Expression; N] = std::array::from_fn(|_| Expression::default());
        for value in values.iter_mut().rev() {
            *value = self.pop()?;
        }
        Ok(values)
    }

    fn pop_condition(&mut self) -> Result<Condition> {
        Ok(match self.stack.pop().ok_or_else(unstructured)? {
            Operand::Truth(condition) => condition,
            Operand::Integer(value) => Condition {
                test: Test::Integer(value),
                is_negated: false,
            },
        })
    }
}

/// Takes the integer at `place` of the stack, and leaves the local `saved` there.
fn waiting_at(stack: &mut [Operand], place: usize, saved: u32) -> Expression {
    match std::mem::replace(&mut stack[place], Operand::Integer(local(saved))) {
        Operand::Integer(value) => value,
        Operand::Truth(_) => unreachable!("the caller has seen an integer there"),
    }
}

fn operator_named(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => Operator::Add,
        "sub" => Operator::Subtract,
        "mul" => Operator::Multiply,
        "div" => Operator::Divide,
        "pow" => Operator::Power,
        "idiv" => Operator::Quotient,
        "mod" => Operator::Remainder,
        "shl" => Operator::ShiftLeft,
        "shr" => Operator::ShiftRight,
        "band" => Operator::BitAnd,
        "bor" => Operator::BitOr,
        "bxor" => Operator::BitXor,
        "eq" => Operator::Equal,
        "neq" => Operator::NotEqual,
        "lt" | "gt" => Operator::Less,
        "leq" | "geq" => Operator::LessOrEqual,
        "land" => Operator::And,
        "lor" => Operator::Or,
        "neg" => Operator::Negate,
        "lnot" => Operator::Not,
        "bnot" => Operator::Complement,
        _ => return None,
    })
}

fn local(index: u32) -> Expression {
    Expression::atom(Atom::Local(index))
}

fn nested(atom: Atom) -> Result<Expression> {
    let expression = Expression::atom(atom);
    let mut atoms = 0;
    expression.walk(&mut |_| atoms += 1);
    (atoms <= DEEPEST)
        .then_some(expression)
        .ok_or_else(unstructured)
}

fn displaced(address: Expression, memarg: MemArg) -> Result<Expression> {
    add_scaled(address, 1, Expression::constant(memarg.offset as i64))
}

fn add_scaled(a: Expression, factor: i64, b: Expression) -> Result<Expression> {
    a.add_scaled(factor, b).ok_or_else(unstructured)
}

fn unstructured() -> Unsupported {
    Unsupported::new("it has code of a form that circom does not write")
}
