//! Each point of a list times a scalar of its own, and the NTT of points, which is made of such products.
//!
//! A product splits its scalar in two by GLV's map, and takes four bits of each half at a time. Every digit is
//! odd, so the steps are the same for all scalars: 128 doublings and 65 additions in Jacobian coordinates. The
//! eight odd multiples of the point are brought to one Z, which makes them affine on an isomorphic curve, and the
//! formulas do not mind which curve that is. See Hamburg, *Fast and Compact Elliptic-Curve Cryptography* (ePrint
//! 2012/309), section 3.3, for the digits, and Meloni, *New Point Addition Formulae for ECC Applications* (2007),
//! for the table.
//!
//! A partial sum is a + bλ times the point, for an odd b or an odd a. Before the last window, (a, b) is shorter
//! than any vector that λ's lattice has, so only the last two additions can meet equal points or the identity.
//!
//! The curve must be y² = x³ + b with four limbs in a scalar, as those of snarkjs are. Points must lie in the
//! prime-order subgroup: any others give meaningless products, though never a panic or a hang.

mod backend;
mod constants;
mod coordinates;
mod cpu;
mod digits;
mod gpu;
mod lanes;
mod scale;
mod step;
mod transform;

pub use digits::secret_inverse;
pub use gpu::program;
pub use scale::{Progression, scale};
pub use transform::Interpolation;
