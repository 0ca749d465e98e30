//! Templates, and the statements that set their signals.

use std::iter::once;

use super::dialect::Version;
use super::grammar::QUADRATIC;
use super::place::{BIT, Kind, Place, Role};
use super::writer::{Signature, Writer};

pub const BUSES: &str = "\
bus Pair(n) {
    signal first;
    signal rest[n];
}

template Swap(n) {
    input Pair(n) in;
    output Pair(n) out;
    out.first <== in.rest[0] * in.first;
    for (var i = 0; i < n; i++) out.rest[i] <== in.rest[n - 1 - i];
}

";

impl Writer {
    pub fn template(&mut self, steps: usize) {
        let template = Signature {
            name: self.name("T"),
            inputs: vec![
                Place::signal("x", &[], Kind::Field),
                Place::signal("y", &[2], self.kind()),
                Place::signal("z", &[2], BIT),
            ],
            output: Place::signal("out", &[4], self.kind()),
        };
        let parallel = if self.one_in(5) { "parallel " } else { "" };
        self.block(
            format!("template {parallel}{}(n)", template.name),
            |writer| {
                writer.scope.counters.push("n".into());
                writer.inputs(&template.inputs);
                writer.line("signal output out[4];");
                // The parameter changes the number of signals, and so where the next component's start.
                writer.line("signal powers[n];");
                writer.count_to("n", |writer, i| {
                    writer.line(format!(
                        "powers[{i}] <== {i} == 0 ? x : x * powers[{i} - 1];"
                    ));
                });
                (0..steps).for_each(|_| writer.step());

                let elements = template.output.elements();
                for element in &elements[1..] {
                    writer.connect(element, template.output.kind);
                }
                let digest = writer.digest();
                writer.line(match template.output.kind {
                    Kind::Word(width) => format!("out[0] <-- {digest} % (2 ** {width});"),
                    _ => format!("out[0] <== {digest};"),
                });
            },
        );
        self.templates.push(template);
    }

    pub fn inputs(&mut self, inputs: &[Place]) {
        for input in inputs {
            self.line(format!("signal input {};", input.with_lengths()));
        }
        self.scope.places.extend_from_slice(inputs);
    }

    /// A signal that depends on every signal and variable in scope. circom leaves a signal out of the
    /// witness unless a constraint has it.
    pub fn digest(&mut self) -> String {
        let [of_signals, of_variables, digest] = ["v", "v", "s"].map(|prefix| self.name(prefix));
        self.line(format!("var {of_signals} = 0;"));
        self.line(format!("var {of_variables} = 0;"));
        for place in self.scope.places.clone() {
            let sum = if place.role == Role::Signal {
                &of_signals
            } else {
                &of_variables
            };
            self.for_each(&place, |writer, element| {
                writer.line(format!("{sum} = 3 * {sum} + {element};"));
            });
        }
        self.line(format!("signal {digest}[2];"));
        self.line(format!("{digest}[0] <-- {of_variables};"));
        self.line(format!(
            "{digest}[1] <== {digest}[0] * {digest}[0] + {of_signals};"
        ));
        format!("{digest}[1]")
    }

    /// Writes loops over every index of `place`. `body` gets the element.
    fn for_each(&mut self, place: &Place, body: impl FnOnce(&mut Self, &str)) {
        let outer = self.scope.clone();
        let counters = Vec::from_iter(place.lengths.iter().map(|_| self.name("i")));
        for (i, length) in counters.iter().zip(&place.lengths) {
            self.line(format!("for (var {i} = 0; {i} < {length}; {i}++) {{"));
        }
        self.scope.counters.extend_from_slice(&counters);
        self.scope.loops += counters.len();
        body(self, &place.at(&counters));
        counters.iter().for_each(|_| self.line("}"));
        self.scope = outer;
    }

    /// One thing at the top level of a template.
    pub fn step(&mut self) {
        match self.below(32) {
            0..=8 => self.hint(),
            9 | 10 => self.constrained(),
            11 | 12 => self.under_branches(),
            13 if self.version >= Version::V2_2 => self.at_signal_index(),
            14..=16 => self.gadget(),
            17 | 18 => self.subcomponents(),
            19 if self.one_in(2) => self.component_without_inputs(),
            20 if self.version >= Version::V2_2 => self.buses(),
            21 if self.hazards > 0 => self.failing_constraint(),
            22..=24 => self.variable(),
            _ => self.statement(2),
        }
    }

    /// Declares a signal, and has `set` assign it before anything can read it.
    fn new_signal(&mut self, lengths: &[usize], kind: Kind, set: impl FnOnce(&mut Self, &Place)) {
        let signal = Place::signal(&self.name("s"), lengths, kind);
        // Only the main template has no parameter. Its outputs show where a difference began.
        let is_output = self.scope.counters.is_empty() && !self.one_in(4);
        let keyword = if is_output { "signal output" } else { "signal" };
        self.line(format!("{keyword} {};", signal.with_lengths()));
        set(self, &signal);
        self.scope.places.push(signal);
    }

    fn hint(&mut self) {
        let lengths: &[usize] = self.pick(&[&[][..], &[], &[], &[3], &[4], &[2, 2]]);
        let kind = self.kind();
        self.new_signal(lengths, kind, |writer, signal| {
            writer.for_each(signal, |writer, element| {
                let depth = 1 + writer.below(3);
                let value = writer.whole_expression(kind, depth);
                writer.line(format!("{element} <-- {value};"));
                if kind == BIT && writer.one_in(2) {
                    writer.line(format!("{element} * (1 - {element}) === 0;"));
                }
            });
        });
    }

    fn constrained(&mut self) {
        let [a, b, c] = [(); 3].map(|()| self.signal(BIT).unwrap());
        let (kind, form) = match self.below(6) {
            0 => (BIT, format!("{a} + {b} - 2 * {a} * {b}")),
            1 => (BIT, format!("{a} * ({b} - {c}) + {c}")),
            2 => (
                Kind::Small,
                format!("({a} - 2 * {b}) * ({c} + {{boundary}})"),
            ),
            _ => (Kind::Field, self.pick(QUADRATIC).to_owned()),
        };
        self.new_signal(&[], kind, |writer, signal| {
            writer.line_of(&format!("{} <== {form};", signal.path));
        });
    }

    /// A signal that no branch sets stays 0. Before circom 2.2, only one branch may set it.
    fn under_branches(&mut self) {
        let kind = self.kind();
        let has_else = self.version >= Version::V2_2 && !self.one_in(4);
        self.new_signal(&[], kind, |writer, signal| {
            for head in once(writer.condition()).chain(has_else.then(|| "else".into())) {
                writer.block(head, |writer| {
                    writer.statement(1);
                    let value = writer.expression(kind, 2);
                    writer.line(format!("{} <-- {value};", signal.path));
                });
            }
        });
    }

    /// circom allows one such store to an array. The other elements stay 0.
    fn at_signal_index(&mut self) {
        let kind = self.kind();
        self.new_signal(&[4], kind, |writer, signal| {
            let element = signal.at([writer.signal_index(4, 1)]);
            let value = writer.expression(kind, 1);
            writer.line(format!("{element} <-- {value};"));
        });
    }

    fn buses(&mut self) {
        let [bus, swapped] = [(); 2].map(|()| Place::signal(&self.name("b"), &[2], Kind::Field));
        let kind = self.kind();
        let fields = [
            Place::signal("first", &[], Kind::Field),
            Place::signal("rest", &[3], kind),
        ];
        self.line(format!(
            "Pair(3) {}, {};",
            bus.with_lengths(),
            swapped.with_lengths()
        ));
        for field in fields.each_ref().map(|field| field.within(&bus)) {
            self.for_each(&field, |writer, element| {
                writer.connect(element, field.kind)
            });
        }
        self.line(format!("{} <== Swap(3)({});", swapped.at([0]), bus.at([1])));
        self.line(format!("{} <== {};", swapped.at([1]), bus.at([0])));
        self.scope
            .places
            .extend(fields.map(|field| field.within(&swapped)));
    }

    pub fn failing_constraint(&mut self) {
        let rare = self.rarely_zero();
        self.new_signal(&[], Kind::Word(2), |writer, signal| {
            let name = &signal.path;
            writer.line(format!("{name} <-- {rare} ? 1 : 2;"));
            writer.line(format!("{name} * {name} === {name};"));
        });
    }
}
