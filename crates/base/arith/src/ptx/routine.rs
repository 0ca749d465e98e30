//! Straight-line code on 32-bit words with one carry flag, and its PTX text.

use std::fmt::{self, Write};

/// An operand. Every register is written once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Constant(u32),
    /// A limb of the arguments, counted through all of them.
    Input(usize),
    /// A further argument of one word, which some routines have.
    Flag,
    Register(usize),
}

pub(super) const ZERO: Word = Word::Constant(0);

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    Add(Word, Word),
    /// A subtraction, for which the carry flag holds the borrow.
    Sub(Word, Word),
    /// The low word of `a * b`, plus `c`.
    MadLow(Word, Word, Word),
    /// The high word of `a * b`, plus `c`.
    MadHigh(Word, Word, Word),
    MulLow(Word, Word),
    /// Both words of the product, in this register and the next.
    MulWide(Word, Word),
    /// The high word of `(high:low) << 1`.
    Doubled {
        low: Word,
        high: Word,
    },
    /// One of two words, by the sign of `test`.
    Select {
        test: Word,
        negative: Word,
        otherwise: Word,
    },
}

/// An operation that writes the register `target`, and may read or set the carry flag.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub operation: Operation,
    pub target: usize,
    pub carry_in: bool,
    pub carry_out: bool,
    pub condition: Option<Condition>,
}

/// The operation runs only if `test` is negative, and otherwise the target becomes `otherwise`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    pub test: Word,
    pub otherwise: Word,
}

/// A function from some field elements to one.
pub(super) struct Routine {
    pub limbs: usize,
    pub arguments: usize,
    pub instructions: Vec<Instruction>,
    pub registers: usize,
    pub result: Vec<Word>,
}

impl Routine {
    pub fn new(limbs: usize, arguments: usize) -> Self {
        Self {
            limbs,
            arguments,
            instructions: Vec::new(),
            registers: 0,
            result: Vec::new(),
        }
    }

    /// The limbs of the argument at `index`, lowest first.
    pub fn argument(&self, index: usize) -> Vec<Word> {
        (0..self.limbs)
            .map(|limb| Word::Input(index * self.limbs + limb))
            .collect()
    }

    /// Appends `operation` as a link of a carry chain, and returns the new register that it writes.
    pub fn chained(&mut self, operation: Operation, carry_in: bool, carry_out: bool) -> Word {
        let target = self.registers;
        self.instructions.push(Instruction {
            operation,
            target,
            carry_in,
            carry_out,
            condition: None,
        });
        self.registers += 1;
        Word::Register(target)
    }

    /// Appends an operation that neither reads nor sets the carry flag.
    pub fn plain(&mut self, operation: Operation) -> Word {
        self.chained(operation, false, false)
    }

    /// The low and the high word of `a * b`.
    pub fn wide_product(&mut self, a: Word, b: Word) -> [Word; 2] {
        let low = self.plain(Operation::MulWide(a, b));
        self.registers += 1;
        [low, Word::Register(self.registers - 1)]
    }

    /// `a + b` or `a - b` modulo 2^(32 `words`), where missing words are zero.
    pub fn ripple(
        &mut self,
        operation: fn(Word, Word) -> Operation,
        a: &[Word],
        b: &[Word],
        words: usize,
    ) -> Vec<Word> {
        let at = |number: &[Word], index: usize| number.get(index).copied().unwrap_or(ZERO);
        (0..words)
            .map(|i| self.chained(operation(at(a, i), at(b, i)), i > 0, i + 1 < words))
            .collect()
    }

    /// Like [`Self::ripple`] if `test` is negative, and else `otherwise`. The instructions are predicated,
    /// which spares a selection or a mask for each word.
    pub fn ripple_if(
        &mut self,
        test: Word,
        operation: fn(Word, Word) -> Operation,
        [a, b, otherwise]: [&[Word]; 3],
    ) -> Vec<Word> {
        let first = self.instructions.len();
        let result = self.ripple(operation, a, b, otherwise.len());
        for (instruction, &otherwise) in self.instructions[first..].iter_mut().zip(otherwise) {
            instruction.condition = Some(Condition { test, otherwise });
        }
        result
    }

    fn has_flag(&self) -> bool {
        let mut conditions = self.instructions.iter().filter_map(|it| it.condition);
        conditions.any(|condition| condition.test == Word::Flag)
    }

    /// The C function `{name}_{operation}` on the struct type `name`.
    pub fn function(&self, name: &str, operation: &str) -> String {
        let mut text = String::new();
        self.print(&mut text, name, operation)
            .expect("writing to a string cannot fail");
        text
    }

    fn print(&self, out: &mut String, name: &str, operation: &str) -> fmt::Result {
        let list = |count: usize, item: &dyn Fn(usize) -> String| {
            (0..count).map(item).collect::<Vec<_>>().join(", ")
        };
        let flag = |text| if self.has_flag() { text } else { "" };
        let parameters =
            list(self.arguments, &|index| format!("{name} x{index}")) + flag(", u32 flag");
        writeln!(
            out,
            "INLINE {name} {name}_{operation}({parameters}) {{\n  {name} r;"
        )?;
        writeln!(
            out,
            "  asm(\"{{ .reg .u32 t<{}>; .reg .u64 wide; .reg .pred negative;\\n\"",
            self.registers
        )?;
        for instruction in &self.instructions {
            writeln!(out, "    \"{}\\n\"", self.instruction(instruction))?;
        }
        // Outputs are written last, since they may share registers with inputs.
        for (limb, word) in self.result.iter().enumerate() {
            writeln!(out, "    \"mov.u32 %{limb}, {};\\n\"", self.operand(*word))?;
        }
        let outputs = list(self.limbs, &|limb| format!("\"=r\"(r.limb[{limb}])"));
        let inputs = list(self.arguments * self.limbs, &|i| {
            format!("\"r\"(x{}.limb[{}])", i / self.limbs, i % self.limbs)
        }) + flag(", \"r\"(flag)");
        writeln!(out, "    \"}}\" : {outputs} : {inputs});\n  return r;\n}}")
    }

    fn operand(&self, word: Word) -> String {
        match word {
            Word::Constant(value) => format!("{value:#x}"),
            Word::Input(index) => format!("%{}", self.limbs + index),
            Word::Flag => format!("%{}", self.limbs * (1 + self.arguments)),
            Word::Register(index) => format!("t{index}"),
        }
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let target = instruction.target;
        let c = if instruction.carry_in { "c" } else { "" };
        let cc = if instruction.carry_out { ".cc" } else { "" };
        let (opcode, operands) = match instruction.operation {
            Operation::Add(a, b) => (format!("add{c}{cc}.u32"), vec![a, b]),
            Operation::Sub(a, b) => (format!("sub{c}{cc}.u32"), vec![a, b]),
            Operation::MadLow(a, b, addend) => (format!("mad{c}.lo{cc}.u32"), vec![a, b, addend]),
            Operation::MadHigh(a, b, addend) => (format!("mad{c}.hi{cc}.u32"), vec![a, b, addend]),
            Operation::MulLow(a, b) => ("mul.lo.u32".into(), vec![a, b]),
            Operation::Doubled { low, high } => {
                ("shf.l.wrap.b32".into(), vec![low, high, Word::Constant(1)])
            }
            Operation::Select {
                test,
                negative,
                otherwise,
            } => ("slct.u32.s32".into(), vec![otherwise, negative, test]),
            Operation::MulWide(a, b) => {
                let a = self.operand(a);
                let b = self.operand(b);
                return format!(
                    "mul.wide.u32 wide, {a}, {b}; mov.b64 {{t{target}, t{}}}, wide;",
                    target + 1
                );
            }
        };
        let operands: Vec<_> = operands
            .into_iter()
            .map(|word| self.operand(word))
            .collect();
        let text = format!("{opcode} t{target}, {};", operands.join(", "));
        let Some(Condition { test, otherwise }) = instruction.condition else {
            return text;
        };
        let text = format!(
            "mov.u32 t{target}, {}; @negative {text}",
            self.operand(otherwise)
        );
        if instruction.carry_in {
            return text;
        }
        format!("setp.lt.s32 negative, {}, 0; {text}", self.operand(test))
    }
}
