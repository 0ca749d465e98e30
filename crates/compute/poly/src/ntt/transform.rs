//! Which transform to do.

/// Where entry i of a transform's input or output lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// At position i.
    Natural,
    /// At the position whose log n bits are those of i in reverse.
    BitReversed,
}

/// A direction, a choice of points, and the order on each side.
///
/// A transform is quickest when its two orders differ, since it then needs no permutation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transform {
    pub(crate) is_inverse: bool,
    pub(crate) is_on_coset: bool,
    pub(crate) input: Order,
    pub(crate) output: Order,
}

impl Transform {
    /// From the coefficients of a polynomial to its values at w^i, both in natural order.
    pub const FORWARD: Self = Self {
        is_inverse: false,
        is_on_coset: false,
        input: Order::Natural,
        output: Order::Natural,
    };

    /// From the values of a polynomial at w^i to its coefficients, both in natural order.
    pub const INVERSE: Self = Self {
        is_inverse: true,
        ..Self::FORWARD
    };

    /// This transform with the values at g w^i, for the domain's shift g.
    pub const fn on_coset(self) -> Self {
        Self {
            is_on_coset: true,
            ..self
        }
    }

    /// This transform with its input and its output in these orders.
    pub const fn ordered(self, input: Order, output: Order) -> Self {
        Self {
            input,
            output,
            ..self
        }
    }
}

/// What transforms multiply coefficient k by: before a forward one, and after an inverse one.
pub(crate) struct Factors<Table> {
    /// g^k
    pub onto_coset: Table,
    /// 1 / n
    pub off_domain: Table,
    /// 1 / (n g^k)
    pub off_coset: Table,
}

impl<Table> Factors<Table> {
    pub fn of(&self, transform: Transform) -> Option<&Table> {
        if !transform.is_inverse {
            transform.is_on_coset.then_some(&self.onto_coset)
        } else if transform.is_on_coset {
            Some(&self.off_coset)
        } else {
            Some(&self.off_domain)
        }
    }
}
