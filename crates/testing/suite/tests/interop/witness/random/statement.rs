//! Statements on variables, which templates and functions share.

use super::dialect::Version;
use super::place::{BIT, Kind, Place, Role};
use super::writer::Writer;

const BIT_UPDATES: &[&str] = &[" ^= {bit}", " &= {any}", " |= {bit}", " *= {bit}"];

const WORD_UPDATES: &[&str] = &[
    " &= {operand}",
    " |= {word}",
    " ^= {word}",
    " >>= {narrow}",
    " \\= {divisor}",
    " %= {divisor}",
];

const SMALL_UPDATES: &[&str] = &[
    "++",
    "--",
    " += {small}",
    " -= {small}",
    " *= {small}",
    " <<= {digit}",
];

const FIELD_UPDATES: &[&str] = &[
    "++",
    "--",
    " {ring}= {any}",
    " {ring}= {any}",
    " {ring}= {constant}",
    " {bitwise}= {any}",
    " {shift}= {amount}",
    " {division}= {divisor}",
    " /= {any}",
    " **= {narrow}",
];

/// Each has a start, a condition and a step for the variable `@`, and ends within eight turns.
const WHILE_LOOPS: &[(Kind, [&str; 3])] = &[
    (Kind::Word(3), ["{word}", "@ > 0", "@--"]),
    (Kind::Word(3), ["{word}", "@", "@ &= @ - 1"]),
    (
        Kind::Word(8),
        ["{word}", "@ != 0 && (@ & 7) != 5", "@ \\= 3"],
    ),
    (Kind::Small, ["-({any} & 7)", "@ < 0", "@++"]),
    (
        Kind::Small,
        ["({any} & 255) + 1", "@ < 2 ** 70", "@ *= 1021"],
    ),
    (Kind::Field, ["{field}", "@ != 0", "@ >>= 61"]),
];

impl Writer {
    /// `depth` is how far blocks may still nest.
    pub fn statement(&mut self, depth: usize) {
        match self.below(if depth == 0 { 10 } else { 18 }) {
            0 | 1 => self.variable(),
            2 if self.one_in(3) => self.log(),
            3 if self.hazards > 0 => self.hazard(),
            4 if self.one_in(2) => self.line_of("assert(({x} + {y}) - {y} == {x});"),
            10..=13 => self.branch(depth - 1),
            14 if self.scope.loops < 2 => {
                let turns = 1 + self.below(4);
                self.count_to(turns, |writer, _| writer.statements(depth - 1));
            }
            15 if self.scope.loops < 2 => {
                let bound = self.fuel(Kind::Word(3), "{word}");
                self.count_to(bound, |writer, _| writer.body_of_loop_on_signals(depth - 1));
            }
            16 if self.scope.loops < 2 => self.while_loop(depth - 1),
            _ => self.assignment(),
        }
    }

    pub fn statements(&mut self, depth: usize) {
        self.assignment();
        for _ in 0..self.below(3) {
            self.statement(depth);
        }
    }

    pub fn line_of(&mut self, form: &str) {
        let line = self.fill(form);
        self.line(line);
    }

    pub fn variable(&mut self) {
        let name = self.name("v");
        if self.one_in(3)
            && let Some(function) = self.callable(|it| !it.lengths.is_empty())
        {
            let output = &function.output;
            let place = Place::new(&name, &output.lengths, output.kind, Role::Variable);
            let call = self.call(&function, 1);
            self.line(format!("var {} = {call};", place.with_lengths()));
            return self.scope.places.push(place);
        }
        let lengths: &[usize] = self.pick(&[&[][..], &[], &[], &[], &[3], &[4], &[2, 2]]);
        let place = Place::new(&name, lengths, self.kind(), Role::Variable);
        self.declare(place);
    }

    pub fn declare(&mut self, place: Place) {
        let value = self.value_for(&place, 2);
        self.line(format!("var {} = {value};", place.with_lengths()));
        self.scope.places.push(place);
    }

    fn assignment(&mut self) {
        let Some(place) = self.place(|it| it.role == Role::Variable) else {
            return self.variable();
        };
        if self.one_in(6) {
            let value = self.value_for(&place, 2);
            return self.line(format!("{} = {value};", place.name()));
        }
        let (updates, width) = match place.kind {
            BIT => (BIT_UPDATES, 1),
            Kind::Word(width) => (WORD_UPDATES, width),
            Kind::Small => (SMALL_UPDATES, 0),
            Kind::Field => (FIELD_UPDATES, 0),
        };
        let target = self.element(&place, 1);
        let update = if self.one_in(3) {
            format!(" = {}", self.whole_expression(place.kind, 2))
        } else {
            let form = self.pick(updates);
            self.fill_at(form, width, 1)
        };
        self.line(format!("{target}{update};"));
    }

    pub fn condition(&mut self) -> String {
        let form = self.pick(&[
            "if ({bit})",
            "if ({bit})",
            "if ({any})",
            "if ({narrow} > 1)",
        ]);
        self.fill(form)
    }

    fn branch(&mut self, depth: usize) {
        let first = self.condition();
        let second = format!("else {}", self.condition());
        let heads = match self.below(5) {
            0 | 1 => vec![first],
            2 | 3 => vec![first, "else".into()],
            _ => vec![first, second, "else".into()],
        };
        for head in heads {
            self.block(head, |writer| {
                writer.statements(depth);
                if writer.scope.result.is_some() && writer.one_in(4) {
                    writer.leave();
                }
            });
        }
    }

    pub fn leave(&mut self) {
        let result = self.scope.result.clone().unwrap();
        let value = self.value_for(&result, 2);
        self.line(format!("return {value};"));
    }

    fn fuel(&mut self, kind: Kind, start: &str) -> String {
        let name = self.name("n");
        let width = if let Kind::Word(width) = kind {
            width
        } else {
            0
        };
        let start = self.fill_at(start, width, 1);
        self.line(format!("var {name} = {start};"));
        self.scope
            .places
            .push(Place::new(&name, &[], kind, Role::Fuel));
        name
    }

    fn while_loop(&mut self, depth: usize) {
        let (kind, [start, condition, step]) = self.pick(WHILE_LOOPS);
        let fuel = self.fuel(kind, start);
        self.block(
            format!("while ({})", condition.replace('@', &fuel)),
            |writer| {
                writer.scope.loops += 1;
                writer.body_of_loop_on_signals(depth);
                writer.line(step.replace('@', &fuel) + ";");
            },
        );
    }

    /// circom 2.0 crashes if a template declares a variable in such a loop.
    fn body_of_loop_on_signals(&mut self, depth: usize) {
        if self.version >= Version::V2_1 || self.scope.result.is_some() {
            self.statements(depth);
        } else if self.place(|it| it.role == Role::Variable).is_some() {
            self.assignment();
            self.assignment();
        }
    }

    pub fn log(&mut self) {
        if self.version >= Version::V2_1 && self.one_in(2) {
            let form = self.pick(&[
                r#"log("at", {digit}, "is", {plain});"#,
                r#"log({plain}, {constant});"#,
                r#"log("here");"#,
                "log();",
            ]);
            self.line_of(form);
        } else {
            self.line_of("log({plain});");
        }
    }

    /// An expression that is 0 for about one input in 23. The constants keep the values at the edges,
    /// which are common, from deciding that.
    pub fn rarely_zero(&mut self) -> String {
        self.hazards = self.hazards.saturating_sub(1);
        self.plainly(|writer| {
            writer.fill("(({field} * 1000003 + {sized} * 10007 + {narrow} + 1) % 23)")
        })
    }

    pub fn hazard(&mut self) {
        let rare = self.rarely_zero();
        let name = self.name("v");
        let array = self.place(|it| it.lengths.len() == 1);
        match (self.below(5), array) {
            // Nothing reads the quotient, and the division must fail all the same.
            (0, _) => self.line_of(&format!("var {name} = {{operand}} {{division}} {rare};")),
            (1, _) => self.line_of(&format!("if ({rare} == 0) assert({{plain}} == 1);")),
            // The generator has no bounds checks, so this logs whatever lies after the array.
            (2, Some(array)) => {
                self.line(format!(
                    "var {name} = ({rare} == 0) * {};",
                    array.lengths[0]
                ));
                self.line(format!("log({});", array.at([name])));
            }
            _ => self.line(format!("assert({rare});")),
        }
    }
}
