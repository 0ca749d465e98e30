//! The kernel code and the cost of each operator.

use super::printer::{Frame, Printer, UNSUPPORTED, Value};
use super::types::{Lowering, Type};
use crate::analysis::Term;
use crate::tree::{Node, Operator};

/// The code of an operation, its type, and its rough cost in field multiplications.
type Printed = (String, Type, f64);

impl Printer {
    pub(super) fn apply(
        &mut self,
        frame: &mut Frame<'_>,
        operator: Operator,
        nodes: &[Node],
    ) -> Lowering<Value> {
        if let (
            Operator::Add,
            [
                Node::Apply(Operator::Mul, ab),
                Node::Apply(Operator::Mul, cd),
            ],
        ) = (operator, nodes)
        {
            let ab = self.nodes(frame, ab)?;
            let cd = self.nodes(frame, cd)?;
            return self.sum_of_products(&ab, &cd);
        }
        let arguments = self.nodes(frame, nodes)?;
        self.operate(operator, &arguments)
    }

    /// Prints `a * b + c * d`. In a field the two products share one Montgomery reduction.
    pub(super) fn sum_of_products(&mut self, ab: &[Value], cd: &[Value]) -> Lowering<Value> {
        let of = ab[0].of.clone();
        let are_alike = ab.iter().chain(cd).all(|factor| factor.of == of);
        match of {
            Type::Field(field) if are_alike && self.types.libraries.inlines_products(field) => {
                self.spend(2.0 * self.types.libraries.product_nanoseconds(&of));
                let [a, b, c, d] = [&ab[0], &ab[1], &cd[0], &cd[1]].map(|factor| &factor.text);
                Ok(self.define("t", of, &format!("field{field}_dot({a}, {b}, {c}, {d})")))
            }
            _ => {
                let products = [
                    self.operate(Operator::Mul, ab)?,
                    self.operate(Operator::Mul, cd)?,
                ];
                self.operate(Operator::Add, &products)
            }
        }
    }

    /// Prints one operation, chosen by its first argument's type, and adds its time to the region.
    pub(super) fn operate(&mut self, operator: Operator, arguments: &[Value]) -> Lowering<Value> {
        let first = &arguments[0];
        let last = &arguments[arguments.len() - 1];
        let a = &first.text;
        let b = &last.text;
        let (code, of, products) = match (operator, &first.of) {
            (Operator::Select, _) => {
                let code = format!("{a} ? {} : {b}", arguments[1].text);
                (code, last.of.clone(), 0.0)
            }
            (Operator::Equal, of) => (equality(of, a, b)?, Type::Flag, 0.0),
            (Operator::Unequal, of) => (format!("!({})", equality(of, a, b)?), Type::Flag, 0.0),
            (Operator::Convert, _) => return self.convert(first, &last.of),
            (_, Type::Flag | Type::Word | Type::Index) => integer(operator, first, b)?,
            (_, Type::Field(_)) if last.of == first.of => self.field(operator, first, b)?,
            (_, Type::Affine | Type::Jacobian) => self.point(operator, first, last)?,
            _ => return Err(UNSUPPORTED),
        };
        self.spend(0.3 + products * self.types.libraries.product_nanoseconds(&first.of));
        let mut result = self.define("t", of, &code);
        if result.of == Type::Index && arguments.len() == 2 {
            let term = Term::Apply(operator, self.term_of(first), self.term_of(last));
            result.term = Some(self.add_term(term));
        }
        Ok(result)
    }

    fn convert(&mut self, value: &Value, to: &Type) -> Lowering<Value> {
        let name = self.types.name(to);
        let text = &value.text;
        match to {
            Type::Word | Type::Index => {
                let is_exact = *to == Type::Index || value.of == Type::Word;
                let term = is_exact.then(|| self.term_of(value));
                let converted = self.define("t", to.clone(), &format!("({name}){text}"));
                Ok(Value { term, ..converted })
            }
            // The Montgomery product of x and R^2 is x R, the Montgomery form of x. It needs x
            // below the modulus. A field has at least two limbs.
            Type::Field(field) => {
                let modulus = self.types.libraries.fields[*field].small_modulus();
                let reduced = modulus.map_or(String::new(), |modulus| format!(" % {modulus}ul"));
                let wide = self
                    .define("t", Type::Index, &format!("(u64){text}{reduced}"))
                    .text;
                let plain = format!("{{{{(u32){wide}, (u32)({wide} >> 32)}}}}");
                let plain = self.define("t", to.clone(), &plain);
                let r_squared = Value::new(format!("{name}_r_squared()"), to.clone());
                self.operate(Operator::Mul, &[r_squared, plain])
            }
            _ => Err(UNSUPPORTED),
        }
    }

    fn field(&mut self, operator: Operator, first: &Value, b: &str) -> Lowering<Printed> {
        let name = self.types.name(&first.of);
        let a = &first.text;
        let of = first.of.clone();
        let is_inlined =
            matches!(of, Type::Field(field) if self.types.libraries.inlines_products(field));
        let (function, arguments, products) = match operator {
            Operator::Add => ("add", format!("{a}, {b}"), 0.15),
            Operator::Sub => ("sub", format!("{a}, {b}"), 0.15),
            Operator::Neg => ("neg", a.clone(), 0.15),
            Operator::Double => ("twice", a.clone(), 0.15),
            Operator::Mul | Operator::Square if !is_inlined => {
                ("mul_called", format!("{a}, {b}"), 1.0)
            }
            Operator::Mul | Operator::Square if a == b => ("sqr", a.clone(), 1.0),
            Operator::Mul => ("mul", format!("{a}, {b}"), 1.0),
            Operator::Inverse => ("inverse", a.clone(), 200.0),
            Operator::IsZero => return Ok((format!("{name}_is_zero({a})"), Type::Flag, 0.0)),
            _ => return Err(UNSUPPORTED),
        };
        Ok((format!("{name}_{function}({arguments})"), of, products))
    }

    fn point(&mut self, operator: Operator, first: &Value, last: &Value) -> Lowering<Printed> {
        let name = self.types.name(&first.of);
        let a = &first.text;
        let b = &last.text;
        let mixed = if last.of == Type::Affine {
            "_affine"
        } else {
            ""
        };
        Ok(match (operator, &last.of) {
            (Operator::Add, _) => (
                format!("jacobian_add{mixed}({a}, {b})"),
                Type::Jacobian,
                16.0,
            ),
            (Operator::Sub, _) => (
                format!("jacobian_sub{mixed}({a}, {b})"),
                Type::Jacobian,
                16.0,
            ),
            (Operator::Neg, _) => (format!("{name}_neg({a})"), first.of.clone(), 0.15),
            (Operator::Double, _) => (format!("jacobian_twice({a})"), Type::Jacobian, 7.0),
            (Operator::IsZero, _) => (format!("jacobian_is_zero({a})"), Type::Flag, 0.0),
            (Operator::IntoGroup, _) => (format!("jacobian_from_affine({a})"), Type::Jacobian, 0.0),
            (Operator::IntoAffine, _) => (format!("jacobian_to_affine({a})"), Type::Affine, 200.0),
            (Operator::Mul, Type::Field(field)) => {
                let plain =
                    self.define("t", last.of.clone(), &format!("field{field}_to_plain({b})"));
                let bits = self.types.libraries.fields[*field].bits();
                let code = format!("jacobian_times({a}, {}.limb, {bits})", plain.text);
                (code, Type::Jacobian, 12.0 * bits as f64)
            }
            _ => return Err(UNSUPPORTED),
        })
    }
}

fn equality(of: &Type, a: &str, b: &str) -> Lowering<String> {
    Ok(match of {
        Type::Flag | Type::Word | Type::Index => format!("{a} == {b}"),
        Type::Field(field) => format!("field{field}_equal({a}, {b})"),
        Type::Affine => format!("affine_equal({a}, {b})"),
        Type::Jacobian => format!("jacobian_equal({a}, {b})"),
        Type::Array(element, len) => {
            let at = |at| equality(element, &format!("{a}.at[{at}]"), &format!("{b}.at[{at}]"));
            (0..*len)
                .map(at)
                .collect::<Lowering<Vec<_>>>()?
                .join(" && ")
        }
        Type::Tuple(_) => return Err(UNSUPPORTED),
    })
}

/// An operation on integers or booleans. Shifts are taken modulo the width, where C would leave a
/// long one undefined.
fn integer(operator: Operator, first: &Value, b: &str) -> Lowering<Printed> {
    let (name, last_bit) = match first.of {
        Type::Index => ("u64", 63),
        _ => ("u32", 31),
    };
    let a = &first.text;
    let same = |code: String| (code, first.of.clone(), 0.0);
    let infix = |symbol: &str| same(format!("{a} {symbol} {b}"));
    let test = |symbol: &str| (format!("{a} {symbol} {b}"), Type::Flag, 0.0);
    Ok(match operator {
        Operator::Add => infix("+"),
        Operator::Sub => infix("-"),
        Operator::Mul => infix("*"),
        Operator::Div => infix("/"),
        Operator::Rem => infix("%"),
        Operator::And => infix("&"),
        Operator::Or => infix("|"),
        Operator::Xor => infix("^"),
        Operator::Not if first.of == Type::Flag => same(format!("!{a}")),
        Operator::Not => same(format!("~{a}")),
        Operator::Shl => same(format!("{a} << ({b} & {last_bit})")),
        Operator::Shr => same(format!("{a} >> ({b} & {last_bit})")),
        Operator::RotateLeft => same(format!("{name}_rotate_right({a}, 0 - {b})")),
        Operator::RotateRight => same(format!("{name}_rotate_right({a}, {b})")),
        Operator::ReverseBits => same(format!("{name}_reverse_bits({a})")),
        Operator::LeadingZeros => (format!("{name}_leading_zeros({a})"), Type::Word, 0.0),
        Operator::Min => same(format!("{a} < {b} ? {a} : {b}")),
        Operator::Max => same(format!("{a} > {b} ? {a} : {b}")),
        Operator::IsZero => (format!("{a} == 0"), Type::Flag, 0.0),
        Operator::Less => test("<"),
        Operator::AtMost => test("<="),
        Operator::Greater => test(">"),
        Operator::AtLeast => test(">="),
        _ => return Err(UNSUPPORTED),
    })
}
