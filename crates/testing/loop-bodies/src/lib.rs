//! Writes random loop bodies at compile time, since native code cannot be made later.
//!
//! A body is valid both in a loop macro and as plain Rust over `Vec`s, which is its reference.

use proc_macro::TokenStream;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Field,
    Word,
    Index,
    Flag,
}

/// What a value of each type may be. `F`, `W`, `I` and `B` stand for smaller values of the four
/// types. The first few have none of those.
const FIELDS: (usize, &[&str]) = (
    4,
    &[
        "fields[i]",
        "challenge",
        "fields[n - 1 - i]",
        "weights[i % 3]",
        "(F + F)",
        "(F - F)",
        "(F * F)",
        "(F * F + F * F)",
        "(-F)",
        "F.square()",
        "F.double()",
        "fields[I % n]",
        "Fr::from(W)",
        "Fr::from(I as u64)",
        "blend(F, F, W)",
        "(if B { F } else { F })",
        "select(B, F, F)",
        "[F, F, F][I % 3]",
        "(F, W).0",
    ],
);
const WORDS: (usize, &[&str]) = (
    3,
    &[
        "words[i]",
        "salt",
        "(i as u32)",
        "W.wrapping_add(W)",
        "W.wrapping_sub(W)",
        "W.wrapping_mul(W)",
        "(W ^ W)",
        "(W & W)",
        "(W | W)",
        "(!W)",
        "(W << (W & 31))",
        "(W >> (I % 32))",
        "W.rotate_left(W)",
        "W.rotate_right(7)",
        "(W / (W | 1))",
        "(W % (W | 1))",
        "W.min(W)",
        "W.max(W)",
        "W.reverse_bits()",
        "I.leading_zeros()",
        "W.leading_zeros()",
        "(I as u32)",
        "words[I % n]",
        "(B as u32)",
    ],
);
const INDICES: (usize, &[&str]) = (
    3,
    &[
        "i",
        "(n - i)",
        "(words[i] as usize)",
        "I.wrapping_add(I)",
        "I.wrapping_sub(I)",
        "I.wrapping_mul(I)",
        "(I ^ I)",
        "(I >> (W % 64))",
        "(I << (W % 64))",
        "(I / (I | 1))",
        "I.min(I)",
        "I.reverse_bits()",
        "I.rotate_left(W)",
        "(W as usize)",
        "(if B { I } else { I })",
    ],
);
const FLAGS: (usize, &[&str]) = (
    2,
    &[
        "(i & 1 == 0)",
        "(words[i] > salt)",
        "(W < W)",
        "(W >= W)",
        "(I <= I)",
        "(I & 3 != I & 3)",
        "(F == F)",
        "F.is_zero()",
        "(!B)",
        "(B && B)",
        "(B || B)",
        "(B ^ B)",
    ],
);

struct Writer {
    rng: StdRng,
    /// The variables in scope, each with whether it is mutable.
    variables: Vec<(String, Type, bool)>,
    names_made: usize,
}

impl Writer {
    fn expression(&mut self, of: Type, depth: usize) -> String {
        let named: Vec<_> = self
            .variables
            .iter()
            .filter(|known| known.1 == of)
            .collect();
        if let Some((name, ..)) = named.choose(&mut self.rng)
            && self.rng.gen_bool(if depth == 0 { 0.7 } else { 0.1 })
        {
            return name.clone();
        }
        let (leaves, forms) = match of {
            Type::Field => FIELDS,
            Type::Word => WORDS,
            Type::Index => INDICES,
            Type::Flag => FLAGS,
        };
        if depth == 0 {
            return forms[self.rng.gen_range(0..leaves)].into();
        }
        let form = forms[self.rng.gen_range(leaves..forms.len())];
        let mut fill = |(at, letter): (usize, char)| match letter {
            'F' if !form[at..].starts_with("Fr") => self.expression(Type::Field, depth - 1),
            'W' => self.expression(Type::Word, depth - 1),
            'I' => self.expression(Type::Index, depth - 1),
            'B' => self.expression(Type::Flag, depth - 1),
            other => other.into(),
        };
        form.char_indices().map(&mut fill).collect()
    }

    fn declare(&mut self, of: Type, is_mutable: bool) -> String {
        self.names_made += 1;
        let name = format!("v{}", self.names_made);
        self.variables.push((name.clone(), of, is_mutable));
        name
    }

    fn block(&mut self, statements: usize, nesting: usize) -> String {
        let outer = self.variables.len();
        let text: String = (0..statements).map(|_| self.statement(nesting)).collect();
        self.variables.truncate(outer);
        format!("{{ {text} }}")
    }

    fn statement(&mut self, nesting: usize) -> String {
        match self.rng.gen_range(0..if nesting > 0 { 9 } else { 6 }) {
            0 => {
                let types = [Type::Field, Type::Word, Type::Index, Type::Flag];
                let of = *types.choose(&mut self.rng).unwrap();
                let value = self.expression(of, 2);
                format!("let mut {} = {value};", self.declare(of, true))
            }
            1..=3 => {
                let mutable: Vec<_> = self.variables.iter().filter(|known| known.2).collect();
                let (name, of, _) = (*mutable.choose(&mut self.rng).unwrap()).clone();
                let operators: &[_] = match of {
                    Type::Field => &["+=", "-=", "*="],
                    _ => &["^="],
                };
                let operator = operators.choose(&mut self.rng).unwrap();
                format!("{name} {operator} {};", self.expression(of, 2))
            }
            4 => format!("sum += {};", self.expression(Type::Field, 2)),
            5 => {
                let slot = self.expression(Type::Index, 1);
                let value = self.expression(Type::Word, 2);
                format!("out_words[2 * i + {slot} % 2] ^= {value};")
            }
            6 | 7 => {
                let condition = self.expression(Type::Flag, 1);
                let then = self.block(2, nesting - 1);
                let otherwise = self.block(1, nesting - 1);
                format!("if {condition} {then} else {otherwise}")
            }
            _ => {
                let end = self.expression(Type::Index, 1);
                let counter = self.declare(Type::Index, false);
                let body = self.block(2, nesting - 1);
                self.variables.pop();
                format!("for {counter} in 1..{end} % 5 {body}")
            }
        }
    }
}

/// A body that keeps all its variables alive in its outputs.
fn body(seed: u64) -> String {
    let mut writer = Writer {
        rng: StdRng::seed_from_u64(seed),
        variables: Vec::new(),
        names_made: 0,
    };
    let mut text = String::new();
    for of in [Type::Field, Type::Word, Type::Index] {
        let value = writer.expression(of, 2);
        text += &format!("let mut {} = {value};", writer.declare(of, true));
    }
    text.extend((0..6).map(|_| writer.statement(2)));
    for (name, of, _) in &writer.variables {
        text += &match of {
            Type::Field => format!("out_fields[i] += {name}; sum += {name};"),
            Type::Index => format!("out_words[2 * i] ^= ({name} ^ {name} >> 32) as u32;"),
            _ => format!("out_words[2 * i + 1] ^= {name} as u32;"),
        };
    }
    text
}

/// `for_random_bodies!(check, 5)` is `check!(SEED, NAMES, { BODY });` for five seeds. The names are
/// those of the index, the reducer, the six inputs and the two outputs.
///
/// `PROOFMILL_TEST_SEED`, when the tests are compiled, sets the first seed.
#[proc_macro]
pub fn for_random_bodies(input: TokenStream) -> TokenStream {
    let input = input.to_string();
    let (check, count) = input.split_once(',').unwrap();
    let first = std::env::var("PROOFMILL_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let seeds = first..first + count.trim().parse::<u64>().unwrap();
    let call = |seed| {
        let names = "i, sum, fields, words, weights, challenge, salt, n, out_fields, out_words";
        format!("{check}!({seed}, {names}, {{ {} }});", body(seed))
    };
    seeds.map(call).collect::<String>().parse().unwrap()
}
