//! Inner `for` loops: when they are unrolled, and when two trips share a Montgomery reduction.

use super::printer::{Frame, Printer, Value};
use super::types::{Lowering, Type};
use crate::analysis::{Region, Term};
use crate::tree::{Node, Operator};

/// A loop of constant length is unrolled if it has at most this many trips. That keeps the arrays
/// that its counter indexes in registers.
const MOST_UNROLLED_TRIPS: u64 = 16;
/// An unrolled loop must also take at most this long on a core. The time stands for the size of its
/// code.
const MOST_UNROLLED_NANOSECONDS: f64 = 1500.0;

/// A body that ends in `sum += a * b`, and does not otherwise use `sum`.
struct SumOfProducts<'a> {
    statements: Vec<&'a Node>,
    sum: usize,
    factors: &'a [Node],
}

/// Appends the statements of `node`, with nested blocks opened up.
fn flatten<'a>(node: &'a Node, statements: &mut Vec<&'a Node>) {
    match node {
        Node::Block(nodes) => nodes.iter().for_each(|node| flatten(node, statements)),
        Node::Tuple([]) => {}
        statement => statements.push(statement),
    }
}

impl<'a> SumOfProducts<'a> {
    fn of(body: &'a Node) -> Option<Self> {
        let mut statements = Vec::new();
        flatten(body, &mut statements);
        let Node::Assign(
            Node::Variable(sum),
            Node::Apply(Operator::Add, [Node::Variable(old), Node::Apply(Operator::Mul, factors)]),
        ) = statements.pop()?
        else {
            return None;
        };
        let is_used = (statements.iter().copied().chain(*factors)).any(|node| node.mentions(*sum));
        (sum == old && !is_used).then_some(Self {
            statements,
            sum: *sum,
            factors,
        })
    }
}

impl Printer {
    /// Prints a `for` loop whose counter is the variable `number`. `parts` are its start, its end
    /// and its body.
    pub(super) fn inner_loop(
        &mut self,
        frame: &mut Frame<'_>,
        number: usize,
        parts: &[Node; 3],
    ) -> Lowering<Value> {
        let start = self.node(frame, &parts[0])?;
        let end = self.node(frame, &parts[1])?;
        let bounds = Term::Counter(self.term_of(&start), self.term_of(&end));
        let term = self.add_term(bounds);
        let name = self.fresh_name("counter");
        let mut counter = Value::new(name.clone(), Type::Index);
        counter.term = Some(term);
        frame.variables.insert(number, (counter, false));

        let outer = self.region;
        let region = self.summary.regions.len();
        self.summary.regions.push(Region {
            inner: Some((outer, term)),
            nanoseconds: 0.5,
        });
        self.region = region;
        let trips = (self.constant_of(&end).zip(self.constant_of(&start)))
            .map(|(end, start)| end.saturating_sub(start));
        let is_few = trips.is_some_and(|trips| trips <= MOST_UNROLLED_TRIPS);
        let is_paired = |body: &SumOfProducts<'_>| match frame.variables.get(&body.sum) {
            Some((
                Value {
                    of: Type::Field(field),
                    ..
                },
                _,
            )) => !is_few && self.types.libraries.inlines_products(*field),
            _ => false,
        };
        let (body, _) = match SumOfProducts::of(&parts[2]).filter(is_paired) {
            Some(body) => self.in_block(|this| this.two_trips(frame, &body, &name, &end.text))?,
            None => self.in_block(|this| this.node(frame, &parts[2]).map(drop))?,
        };
        self.region = outer;

        let regions = self.summary.regions[region..].iter();
        let time =
            trips.unwrap_or(0) as f64 * regions.map(|region| region.nanoseconds).sum::<f64>();
        let hint = if is_few && time <= MOST_UNROLLED_NANOSECONDS {
            "UNROLL"
        } else {
            "NO_UNROLL"
        };
        let start = start.text;
        let end = end.text;
        self.print_block(
            format!("{hint} for (u64 {name} = {start}; {name} < {end}; {name}++)"),
            body,
        );
        Ok(Value::unit())
    }

    /// Prints two trips whose products share one reduction, which saves a quarter of the
    /// multiplications. If the loop ends between them, the second product is zero.
    fn two_trips(
        &mut self,
        frame: &mut Frame<'_>,
        body: &SumOfProducts<'_>,
        counter: &str,
        end: &str,
    ) -> Lowering<()> {
        let mut trip = |this: &mut Self| {
            for statement in &body.statements {
                this.node(frame, statement)?;
            }
            this.nodes(frame, body.factors)
        };
        let first = trip(self)?;
        let second: Vec<_> = (first.iter())
            .map(|like| self.define("factor", like.of.clone(), "{0}"))
            .collect();

        // The summary of the first trip stands for both, as they have one counter.
        let accesses = self.summary.accesses.len();
        let regions = self.summary.regions.len();
        let time = self.summary.regions[self.region].nanoseconds;
        let (mut lines, factors) = self.in_block(trip)?;
        self.summary.accesses.truncate(accesses);
        self.summary.regions.truncate(regions);
        lines.insert(0, format!("{counter}++;"));
        lines.extend(
            (second.iter().zip(factors)).map(|(to, from)| format!("{} = {};", to.text, from.text)),
        );
        self.print_block(format!("if ({counter} + 1 < {end})"), lines);

        let sum = frame.variables[&body.sum].0.clone();
        let products = self.sum_of_products(&first, &second)?;
        let total = self.operate(Operator::Add, &[sum.clone(), products])?;
        self.lines.push(format!("{} = {};", sum.text, total.text));
        self.summary.regions[self.region].nanoseconds =
            time + self.types.libraries.product_nanoseconds(&sum.of);
        Ok(())
    }
}
