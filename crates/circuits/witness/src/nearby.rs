//! The files that circom leaves near a generator. It holds no names, so messages take theirs from here.

use std::path::Path;

use proofmill_formats::{DeferredText, Symbol, printable, scan_symbols};

/// A `.sym` file can run to gigabytes, and starts with the inputs of `main`.
const MOST_BYTES_FOR_INPUTS: usize = 32 << 20;

/// A component as its generator knows it.
pub(crate) enum Component {
    Main,
    /// In circom 0.5.
    ByNumber(usize),
    /// In circom 2. The `depth` of `main` is 1.
    ByFirstSignal {
        label: usize,
        template: usize,
        depth: usize,
    },
}

impl Component {
    /// This component's name, if `symbol` shows it.
    fn name_in<'a>(&self, symbol: &Symbol<'a>) -> Option<&'a str> {
        let mut dots = symbol.name.match_indices('.');
        let (end, _) = match *self {
            Self::ByNumber(number) if symbol.component == number => dots.next_back(),
            // A field of a bus has dots in its own name, so they are counted from the front.
            Self::ByFirstSignal {
                label,
                template,
                depth,
            } if symbol.label == label && symbol.component == template => dots.nth(depth - 1),
            _ => None,
        }?;
        Some(&symbol.name[..end])
    }
}

/// The `.sym` and `.circom` files of a generator, as they were when it was opened.
#[derive(Default)]
pub(crate) struct Nearby {
    pub symbols: Option<DeferredText>,
    source: Option<DeferredText>,
}

impl Nearby {
    /// Looks in the generator's folder and then in the one above, which is where circom puts them.
    /// Files that are not there are no loss.
    pub fn open(generator: &Path) -> Self {
        let find = |extension| {
            let beside = generator.with_extension(extension);
            let above = beside.with_file_name("..").join(beside.file_name()?);
            DeferredText::open(&beside).or_else(|| DeferredText::open(&above))
        };
        Self {
            symbols: find("sym"),
            source: find("circom"),
        }
    }

    /// Text in which the names of the inputs may occur.
    pub fn text_with_inputs(&self) -> String {
        let start =
            |file: &DeferredText| file.read(MOST_BYTES_FOR_INPUTS, |text| format!("{text}\n"));
        self.symbols
            .iter()
            .chain(&self.source)
            .filter_map(start)
            .collect()
    }

    /// A name such as `main.spend[1]`, if the symbols are those of a circuit with `wires` wires.
    pub fn name_of(&self, component: &Component, wires: usize) -> Option<String> {
        if matches!(component, Component::Main) {
            return Some("main".to_owned());
        }
        self.symbols.as_ref()?.read(usize::MAX, |text| {
            let mut name = None;
            let mut visit = |symbol| name = name.or_else(|| component.name_in(&symbol));
            scan_symbols(text, wires, &mut visit).ok()?;
            name.map(printable)
        })?
    }
}
