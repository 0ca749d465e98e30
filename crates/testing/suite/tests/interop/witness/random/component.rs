//! Subcomponents, of the templates written so far and of those in `gadgets.circom`.

use super::dialect::Version;
use super::place::{BIT, Kind, Place};
use super::writer::{Signature, Writer};

pub const GADGETS: &str = include_str!("gadgets.circom");

impl Writer {
    pub fn gadget(&mut self) {
        let width = self.width();
        let limb = width.min(121);
        let few = 2 + self.below(7);
        let port = |lengths: &[usize], kind| (lengths.to_vec(), kind);
        let (name, input, output) = match self.below(7) {
            0 | 1 => (
                format!("ToBits({width})"),
                port(&[], Kind::Word(width)),
                port(&[width as usize], BIT),
            ),
            2 => (
                format!("FromBits({few})"),
                port(&[few], BIT),
                port(&[], Kind::Word(few as u32)),
            ),
            3 => ("IsZero()".into(), port(&[], self.kind()), port(&[], BIT)),
            4 => (
                format!("Below({limb})"),
                port(&[2], Kind::Word(limb)),
                port(&[], BIT),
            ),
            5 => (
                format!("Add3({few})"),
                port(&[3, few], BIT),
                port(&[few + 2], BIT),
            ),
            _ => (
                format!("Multiply({limb})"),
                port(&[2, 2], Kind::Word(limb)),
                port(&[4], Kind::Word(limb)),
            ),
        };
        self.component(&Signature {
            name,
            inputs: vec![Place::signal("in", &input.0, input.1)],
            output: Place::signal("out", &output.0, output.1),
        });
    }

    /// Its outputs are constants, so they are scaled by a signal before anything else reads them.
    pub fn component_without_inputs(&mut self) {
        let (component, scaled) = (self.name("c"), self.name("s"));
        self.line_of(&format!("component {component} = Powers({{digit}});"));
        let element = self.below(3);
        self.line(format!("signal {scaled};"));
        self.line_of(&format!(
            "{scaled} <== {component}.out[{element}] * {{signal}};"
        ));
        self.scope
            .places
            .push(Place::signal(&scaled, &[], Kind::Field));
    }

    /// One component or an array of them, which have one parameter or one each.
    pub fn subcomponents(&mut self) {
        if self.templates.is_empty() {
            return self.gadget();
        }
        let template = self.pick(&self.templates.clone());
        let parameter = 1 + self.below(3);
        if self.one_in(2) {
            let name = format!("{}({parameter})", template.name);
            return self.component(&Signature { name, ..template });
        }

        let count = 2 + self.below(2);
        let owner = Place::signal(&self.name("c"), &[count], Kind::Field);
        let step = self.below(2);
        self.line(format!("component {};", owner.with_lengths()));
        self.count_to(count, |writer, i| {
            let element = owner.at([i]);
            writer.line(format!(
                "{element} = {}({parameter} + {step} * {i});",
                template.name
            ));
        });
        // They run in another order than they are numbered.
        self.count_to(count, |writer, i| {
            writer.wire(&owner.at([format!("{} - {i}", count - 1)]), &template);
        });
        self.scope.places.push(template.output.within(&owner));
    }

    fn component(&mut self, template: &Signature) {
        let name = self.name("c");
        let is_recent = self.version >= Version::V2_1;
        let parallel = if is_recent && self.one_in(5) {
            "parallel "
        } else {
            ""
        };
        let instance = format!("{parallel}{}", template.name);
        if is_recent && self.one_in(3) {
            let arguments = Vec::from_iter(template.inputs.iter().map(|it| self.hinted(it)));
            let output = Place::signal(&name, &template.output.lengths, template.output.kind);
            let declared = output.with_lengths();
            self.line(format!(
                "signal {declared} <== {instance}({});",
                arguments.join(", ")
            ));
            return self.scope.places.push(output);
        }
        self.line(format!("component {name} = {instance};"));
        self.wire(&name, template);
        let owner = Place::signal(&name, &[], Kind::Field);
        self.scope.places.push(template.output.within(&owner));
    }

    /// The name of a new signal of `input`'s shape, since an anonymous component takes only `<==`.
    fn hinted(&mut self, input: &Place) -> String {
        let hint = Place::signal(&self.name("s"), &input.lengths, input.kind);
        self.line(format!("signal {};", hint.with_lengths()));
        for element in hint.elements() {
            self.connect(&element, hint.kind);
        }
        hint.name().to_owned()
    }

    fn wire(&mut self, component: &str, template: &Signature) {
        for input in &template.inputs {
            for element in input.elements() {
                self.connect(&format!("{component}.{element}"), input.kind);
            }
        }
    }

    pub fn connect(&mut self, target: &str, kind: Kind) {
        let line = match self.signal(kind) {
            Some(signal) if self.one_in(4) => format!("{signal} ==> {target};"),
            Some(signal) if kind == BIT && !self.one_in(3) => format!("{target} <== {signal};"),
            _ => format!("{target} <-- {};", self.expression(kind, 1)),
        };
        self.line(line);
    }
}
