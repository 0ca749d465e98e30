//! Functions, with arrays in and out, early returns and recursion.

use super::place::{Kind, Place, Role};
use super::writer::{Signature, Writer};

const LENGTHS: &[&[usize]] = &[&[], &[], &[], &[3], &[4], &[2, 2]];

impl Writer {
    /// Its last parameter is below 4, and is the only one that a caller may give a constant.
    pub fn function(&mut self) {
        let mut inputs = vec![Place::new("x", &[], Kind::Field, Role::Variable)];
        inputs.extend(["y", "z"].map(|name| self.random_variable(name)));
        let function = Signature {
            name: self.name("f"),
            inputs,
            output: self.random_variable("result"),
        };

        self.block(
            format!("function {}(x, y, z, levels)", function.name),
            |writer| {
                writer.scope.places = function.inputs.clone();
                writer.scope.counters.push("levels".into());
                writer.scope.result = Some(function.output.clone());
                writer.declare(function.output.clone());
                if writer.one_in(3) {
                    writer.recur(&function);
                }
                for _ in 0..=writer.below(3) {
                    writer.statement(2);
                }
                writer.fold_into(&function.output);
                writer.line("return result;");
            },
        );
        self.functions.push(function);
    }

    fn random_variable(&mut self, name: &str) -> Place {
        Place::new(name, self.pick(LENGTHS), self.kind(), Role::Variable)
    }

    fn recur(&mut self, function: &Signature) {
        self.scope.loops += 1;
        self.line("if (levels == 0) return result;");
        let [x, y, z] = [0, 1, 2].map(|input| self.value_for(&function.inputs[input], 1));
        let inner = Place::new(
            "inner",
            &function.output.lengths,
            function.output.kind,
            Role::Variable,
        );
        let declared = inner.with_lengths();
        self.line(format!(
            "var {declared} = {}({x}, {y}, {z}, levels - 1);",
            function.name
        ));
        self.scope.places.push(inner);
    }

    /// Makes the result depend on every variable, so that a wrong one shows.
    fn fold_into(&mut self, result: &Place) {
        let elements = self.scope.places.iter().flat_map(Place::elements);
        let sum = Vec::from_iter(elements).join(" + ");
        let target = self.pick(&result.elements());
        self.line(match result.kind {
            Kind::Word(width) => format!("{target} ^= ({sum}) % (2 ** {width});"),
            Kind::Small => format!("{target} -= ({sum}) % 1009;"),
            Kind::Field => format!("{target} += {sum};"),
        });
    }
}
