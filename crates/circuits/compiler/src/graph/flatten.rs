//! Joining the templates' graphs into one for the whole circuit. Copies between signals vanish here,
//! and constants cross the borders of components.

use super::builder::Builder;
use super::node::{Graph, Node};
use super::simplify::simplify;
use super::value::{Constants, Value};
use crate::error::{Result, unsupported};
use crate::lift::Layout;

/// The largest [`Graph::size`] of a whole circuit. Compiling takes some 150 bytes for each unit.
const LARGEST: usize = 1 << 26;

pub(crate) struct Circuit {
    pub graph: Graph,
    /// The value of each wire of the witness.
    pub wires: Vec<Value>,
}

/// `templates` run only those before them, and the last is that of `main`.
pub(crate) fn flatten(
    templates: &[Graph],
    layout: &Layout,
    constants: &mut Constants,
) -> Result<Circuit> {
    check_size(templates)?;
    let mut flattener = Flattener {
        templates,
        builder: Builder::new(constants),
        // A signal that is never assigned keeps the zero of fresh memory.
        signals: vec![Value::ZERO; layout.signals],
        spare: Vec::new(),
    };
    flattener.signals[0] = Value::ONE;
    for input in 0..layout.input_values {
        flattener.signals[layout.first_input + input] =
            flattener.builder.graph.push(Node::Input(input as u32));
    }
    flattener.run(templates.len() - 1, 1)?;

    let Flattener {
        builder, signals, ..
    } = flattener;
    let mut wires = Vec::from_iter(layout.wires.iter().map(|&signal| signals[signal as usize]));
    drop(signals);
    let graph = simplify(builder.graph, &mut wires, constants);
    Ok(Circuit { graph, wires })
}

fn check_size(templates: &[Graph]) -> Result<()> {
    let mut sizes: Vec<usize> = Vec::new();
    for graph in templates {
        let mut size = graph.size();
        for node in &graph.nodes {
            match node {
                Node::Run { template, .. } => size = size.saturating_add(sizes[*template as usize]),
                // They leave no node, but take a little time.
                Node::Load(_) | Node::Store(..) => size -= 1,
                _ => {}
            }
        }
        if size > LARGEST {
            return unsupported(format_args!("it has more than {LARGEST} operations"));
        }
        sizes.push(size);
    }
    Ok(())
}

struct Flattener<'a> {
    templates: &'a [Graph],
    builder: Builder<'a>,
    signals: Vec<Value>,
    /// Lists that earlier components have finished with.
    spare: Vec<Vec<Value>>,
}

impl Flattener<'_> {
    fn run(&mut self, template: usize, first_signal: usize) -> Result<()> {
        let graph = &self.templates[template];
        let mut values = self.spare.pop().unwrap_or_default();
        values.clear();
        for &node in &graph.nodes {
            let value = match node {
                Node::Load(signal) => {
                    let value = self.signals.get(first_signal + signal as usize);
                    value.copied().unwrap_or(Value::UNDEFINED)
                }
                Node::Store(signal, value) => {
                    let Some(place) = self.signals.get_mut(first_signal + signal as usize) else {
                        return unsupported("it writes past its last signal");
                    };
                    *place = value.node().map_or(value, |index| values[index]);
                    Value::UNDEFINED
                }
                Node::Run { template, signals } => {
                    self.run(template as usize, first_signal + signals as usize)?;
                    Value::UNDEFINED
                }
                _ => self.builder.copy(graph, node, &values),
            };
            values.push(value);
        }
        self.spare.push(values);
        Ok(())
    }
}
