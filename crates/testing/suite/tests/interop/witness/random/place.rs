//! Signals and variables, and what is known of their values.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Certainly below 2 to this power, so that a range check of it passes.
    Word(u32),
    /// Of either sign and usually short, with no promise: products and loops make these grow.
    Small,
    Field,
}

pub const BIT: Kind = Kind::Word(1);

impl Kind {
    pub fn fits(self, wanted: Self) -> bool {
        match (self, wanted) {
            (Self::Word(width), Self::Word(most)) => width <= most,
            (Self::Word(width), Self::Small) => width <= 64,
            _ => self == wanted || wanted == Self::Field,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Signal,
    Variable,
    /// A variable that ends a loop, so nothing else may assign it.
    Fuel,
}

/// A scalar or an array. Its value always depends on a signal, since circom refuses a program
/// whose constants divide by zero or shift too far.
#[derive(Clone)]
pub struct Place {
    /// With a `#` for each index, as in `c1[#].out[#]`.
    pub path: String,
    pub lengths: Vec<usize>,
    pub kind: Kind,
    pub role: Role,
}

impl Place {
    pub fn new(name: &str, lengths: &[usize], kind: Kind, role: Role) -> Self {
        Self {
            path: name.to_owned() + &"[#]".repeat(lengths.len()),
            lengths: lengths.to_vec(),
            kind,
            role,
        }
    }

    pub fn signal(name: &str, lengths: &[usize], kind: Kind) -> Self {
        Self::new(name, lengths, kind, Role::Signal)
    }

    /// The same, as a field of each element of `owner`.
    pub fn within(&self, owner: &Self) -> Self {
        Self {
            path: format!("{}.{}", owner.path, self.path),
            lengths: [&owner.lengths[..], &self.lengths].concat(),
            ..*self
        }
    }

    pub fn name(&self) -> &str {
        self.path.trim_end_matches("[#]")
    }

    pub fn at(&self, indices: impl IntoIterator<Item = impl ToString>) -> String {
        let fill = |path: String, index: String| path.replacen('#', &index, 1);
        let indices = indices.into_iter().map(|index| index.to_string());
        indices.fold(self.path.clone(), fill)
    }

    /// As it is declared.
    pub fn with_lengths(&self) -> String {
        self.at(&self.lengths)
    }

    pub fn elements(&self) -> Vec<String> {
        let spread = |paths: Vec<String>, &length: &usize| {
            let each =
                |path: String| (0..length).map(move |i| path.replacen('#', &i.to_string(), 1));
            paths.into_iter().flat_map(each).collect()
        };
        self.lengths.iter().fold(vec![self.path.clone()], spread)
    }
}
