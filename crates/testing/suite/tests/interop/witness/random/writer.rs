//! The state of a program that is being written. The grammar's parts each add methods to it.

use num_bigint::BigUint;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::dialect::{Dialect, Version};
use super::place::{BIT, Kind, Place};

const WIDTHS: &[u32] = &[
    2, 3, 5, 8, 8, 16, 30, 31, 32, 32, 33, 62, 63, 64, 65, 121, 127, 128, 200, 252,
];

/// How to call a function or a template.
#[derive(Clone)]
pub struct Signature {
    pub name: String,
    pub inputs: Vec<Place>,
    pub output: Place,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub places: Vec<Place>,
    /// Parameters and the counters of `for`, which are short and never negative.
    pub counters: Vec<String>,
    /// The loops and recursions around this point.
    pub loops: usize,
    /// Whether the expression may have neither `?:` nor a call.
    pub is_plain: bool,
    /// What the enclosing function returns. A template has none.
    pub result: Option<Place>,
}

pub struct Writer {
    pub rng: StdRng,
    pub version: Version,
    pub prime: BigUint,
    pub scope: Scope,
    pub functions: Vec<Signature>,
    pub templates: Vec<Signature>,
    /// How many more statements may fail. With too many, no input would get as far as a witness.
    pub hazards: usize,
    pub text: String,
    names: usize,
    indent: usize,
}

impl Writer {
    pub fn new(seed: u64, dialect: Dialect) -> Self {
        Self {
            rng: StdRng::seed_from_u64(seed),
            version: dialect.version,
            prime: dialect.prime(),
            scope: Scope::default(),
            functions: Vec::new(),
            templates: Vec::new(),
            hazards: 0,
            text: String::new(),
            names: 0,
            indent: 0,
        }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.rng.gen_range(0..bound)
    }

    pub fn one_in(&mut self, cases: usize) -> bool {
        self.below(cases) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    pub fn place(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        let suitable = Vec::from_iter(self.scope.places.iter().filter(|place| suits(place)));
        suitable.choose(&mut self.rng).copied().cloned()
    }

    pub fn width(&mut self) -> u32 {
        self.pick(WIDTHS)
    }

    pub fn kind(&mut self) -> Kind {
        let word = Kind::Word(self.width());
        self.pick(&[BIT, word, word, Kind::Small, Kind::Field, Kind::Field])
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.indent -= usize::from(line.starts_with('}'));
        self.text += &format!("{}{line}\n", "    ".repeat(self.indent));
        self.indent += usize::from(line.ends_with('{'));
    }

    /// Writes `head { … }`, and forgets what `body` declares.
    pub fn block<T>(&mut self, head: impl AsRef<str>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.line(format!("{} {{", head.as_ref()));
        let outcome = body(self);
        self.line("}");
        self.scope = outer;
        outcome
    }

    /// Writes a `for` from 0 up to `bound`. `body` gets the counter.
    pub fn count_to(&mut self, bound: impl ToString, body: impl FnOnce(&mut Self, &str)) {
        let (i, bound) = (self.name("i"), bound.to_string());
        self.block(
            format!("for (var {i} = 0; {i} < {bound}; {i}++)"),
            |writer| {
                writer.scope.counters.push(i.clone());
                writer.scope.loops += 1;
                body(writer, &i);
            },
        );
    }
}
