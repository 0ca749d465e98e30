//! A whole program, and inputs for it.

use num_bigint::BigUint;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::component::GADGETS;
use super::dialect::{Dialect, Version};
use super::numbers::{edge, element, power, small, word};
use super::place::{BIT, Kind, Place};
use super::template::BUSES;
use super::writer::Writer;

pub struct Program {
    pub source: String,
    pub dialect: Dialect,
    inputs: Vec<Place>,
}

impl Program {
    /// `steps` is the length of the main template. The rest grows with it.
    pub fn new(seed: u64, steps: usize) -> Self {
        let dialect = Dialect::of(seed);
        let mut writer = Writer::new(seed, dialect);
        writer.line("pragma circom 2.0.0;\n");
        writer.text += GADGETS;
        if dialect.version >= Version::V2_2 {
            writer.text += BUSES;
        }

        writer.hazards = 1;
        (0..steps.div_ceil(10).min(5)).for_each(|_| writer.function());
        writer.hazards = 1;
        (0..(steps / 10).min(3)).for_each(|_| writer.template(steps.min(40) / 5));

        let inputs = vec![
            Place::signal("elements", &[4], Kind::Field),
            Place::signal("unchecked", &[3], Kind::Small),
            Place::signal("bits", &[8], BIT),
            Place::signal("bytes", &[3], Kind::Word(8)),
            Place::signal("words", &[2], Kind::Word(writer.width())),
        ];
        writer.hazards = 2;
        writer.block("template Main()", |writer| {
            writer.inputs(&inputs);
            // The compiler meets a range check either before the uses that it vouches for or after.
            let checks_first = writer.one_in(2);
            if checks_first {
                check_ranges(writer, &inputs);
            }
            (0..steps).for_each(|_| writer.step());
            if !writer.templates.is_empty() {
                writer.subcomponents();
            }
            writer.log();
            if writer.hazards > 0 {
                writer.hazard();
            }
            if !checks_first {
                check_ranges(writer, &inputs);
            }
            let digest = writer.digest();
            writer.line("signal output digest;");
            writer.line(format!("digest <== {digest};"));
        });
        writer.line("component main {public [bits]} = Main();");
        Self {
            source: writer.text,
            dialect,
            inputs,
        }
    }

    /// One set in twelve has a value outside its range.
    pub fn inputs(&self, number: u64) -> String {
        let rng = &mut StdRng::seed_from_u64(number);
        let prime = self.dialect.prime();
        let mut values = |input: &Place| -> Vec<BigUint> {
            let value = |_| match input.kind {
                BIT => rng.gen_range(0..2u8).into(),
                Kind::Word(width) => word(width, rng),
                Kind::Small if rng.gen_ratio(1, 8) => edge(&prime, rng),
                Kind::Small => small(&prime, rng),
                Kind::Field => element(&prime, rng),
            };
            (0..input.lengths[0]).map(value).collect()
        };
        let mut values = Vec::from_iter(self.inputs.iter().map(&mut values));
        let victim = rng.gen_range(2..self.inputs.len());
        if let (11, Kind::Word(width)) = (number % 12, self.inputs[victim].kind) {
            values[victim][1] = if rng.r#gen() {
                power(width)
            } else {
                prime - 1u8
            };
        }

        let entries = self.inputs.iter().zip(values).map(|(input, values)| {
            let digits = Vec::from_iter(values.iter().map(BigUint::to_string));
            format!("{:?}: {digits:?}", input.name())
        });
        format!("{{{}}}", Vec::from_iter(entries).join(", "))
    }
}

fn check_ranges(writer: &mut Writer, inputs: &[Place]) {
    for input in inputs {
        let Kind::Word(width) = input.kind else {
            continue;
        };
        let length = input.lengths[0];
        if width == 1 {
            writer.count_to(length, |writer, i| {
                writer.line(format!("{0} * ({0} - 1) === 0;", input.at([i])));
            });
            continue;
        }
        let checks = writer.name("c");
        writer.line(format!("component {checks}[{length}];"));
        writer.count_to(length, |writer, i| {
            writer.line(format!("{checks}[{i}] = ToBits({width});"));
            writer.line(format!("{checks}[{i}].in <== {};", input.at([i])));
        });
        let bits = format!("{checks}[#].out");
        let mut place = Place::signal(&bits, &[width as usize], BIT);
        place.lengths.insert(0, length);
        writer.scope.places.push(place);
    }
}
