//! Tracing `main` and each template that it reaches, once for all of its instances.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::calls::SIGNALS_WORD;
use super::memory::lost;
use super::tracer::{Activation, Flow, Halt, Shared, Tracer};
use crate::error::{Result, unsupported};
use crate::graph::{Builder, Constants, Graph, Node, Value, simplify};
use crate::lift::{Address, Base, Source};
use crate::procedure::Procedures;

/// Components inside components. Tracing and flattening go down by recursion.
const DEEPEST: usize = 1024;

/// The graph of each template after those that it runs, and the procedures that they call.
pub(crate) fn trace(
    source: &Source<'_>,
    constants: &mut Constants,
) -> Result<(Vec<Graph>, Procedures)> {
    let mut may_roll_up = true;
    loop {
        let mut templates = Templates {
            source,
            constants,
            shared: Shared {
                may_roll_up,
                ..Shared::default()
            },
            graphs: Vec::new(),
            numbers: HashMap::default(),
        };
        match templates.add(source.layout.main, source.layout.signals as u32 - 1, 0) {
            Ok(_) => return Ok((templates.graphs, templates.shared.translations.procedures)),
            // What a rolled-up loop writes depends on signals, though later code may need it not to.
            Err(_) if templates.shared.has_rolled_up => may_roll_up = false,
            Err(reason) => return Err(reason),
        }
    }
}

struct Templates<'a> {
    source: &'a Source<'a>,
    constants: &'a mut Constants,
    shared: Shared,
    graphs: Vec<Graph>,
    /// The number of each graph, by the function that it was traced from.
    numbers: HashMap<u32, u32>,
}

impl Templates<'_> {
    /// `signal_count` counts those of its subcomponents too.
    fn add(&mut self, function: u32, signal_count: u32, depth: usize) -> Result<u32> {
        if let Some(&number) = self.numbers.get(&function) {
            return Ok(number);
        }
        if depth == DEEPEST {
            return unsupported("its components nest too deeply");
        }
        let name = self.source.name(function);
        let name = name.strip_suffix("_run").unwrap_or(name);
        let traced = self.trace_one(function, name, signal_count);
        let mut graph = traced.map_err(|reason| reason.within(name))?;

        let mut starts = vec![signal_count];
        for node in &graph.nodes {
            if let Node::Run { signals, .. } = node {
                starts.push(*signals);
            }
        }
        starts.sort_unstable();
        for node in &mut graph.nodes {
            if let Node::Run { template, signals } = node {
                let next = starts.get(starts.partition_point(|start| start <= signals));
                let count = next.map_or(0, |next| next - *signals);
                *template = self.add(*template, count, depth + 1)?;
            }
        }
        self.graphs.push(graph);
        self.numbers.insert(function, self.graphs.len() as u32 - 1);
        Ok(self.graphs.len() as u32 - 1)
    }

    fn trace_one(&mut self, function: u32, name: &str, signal_count: u32) -> Result<Graph> {
        let body = self.source.body(function)?;
        let mut locals = vec![Some(Base::Record(0).plus(0))];
        locals.resize(body.locals, Some(Address::absolute(0)));
        let mut own_record = vec![None; SIGNALS_WORD];
        own_record.push(Some(Base::Signals.plus(0)));
        let mut tracer = Tracer {
            source: self.source,
            shared: &mut self.shared,
            builder: Builder::new(self.constants),
            name,
            statements: &body.statements,
            signal_count,
            stack: Vec::new(),
            stack_top: 0,
            records: vec![own_record, Vec::new()],
            signals: HashMap::default(),
            epoch: 0,
            activation: Activation {
                locals,
                budget: None,
            },
            depth: 0,
            path: Value::ONE,
            first_unready: u32::MAX,
            branch: None,
            steering: OnceCell::new(),
        };
        match tracer.block(&body.statements) {
            Ok(Flow::Return(status)) if status.is_none_or(|it| it == Address::absolute(0)) => {}
            Ok(Flow::Fail) => {}
            Err(Halt::Unsupported(reason)) => return Err(reason),
            _ => return Err(lost()),
        }
        // The first pass gathers sums, and the second drops what that has made needless.
        let graph = simplify(tracer.builder.graph, &mut [], self.constants);
        Ok(simplify(graph, &mut [], self.constants))
    }
}
