//! The kernel source of a prime field: its constants, its PTX routines and the portable library.

use num_bigint::BigUint;

use crate::{FieldSpec, ptx};

const LIBRARY: &str = concat!(
    include_str!("../kernels/field.cl"),
    include_str!("../kernels/inverse.cl")
);
/// The inversion works in limbs of this many bits.
const SIGNED_LIMB_BITS: usize = 30;

impl FieldSpec {
    /// Kernel source that defines the type `name` and its functions `{name}_add` and so on;
    /// `kernels/field.cl` lists them. One program may hold several fields.
    pub fn source(&self, name: &str) -> String {
        let constant = |what: &str, value: &BigUint| {
            format!(
                "INLINE {name} {name}_{what}(void) {{ {name} r = {}; return r; }}\n",
                self.initializer(value)
            )
        };
        // Eight bits of headroom cover how far the inversion's coefficients can grow.
        let signed_limbs = (self.bits() + 8)
            .max(32 * self.limbs())
            .div_ceil(SIGNED_LIMB_BITS);
        let definitions = [
            ("FIELD", name.to_owned()),
            ("F(operation)", format!("{name}_##operation")),
            ("LIMBS", self.limbs().to_string()),
            ("BITS", self.bits().to_string()),
            ("SIGNED_LIMBS", signed_limbs.to_string()),
            ("NEGATED_INVERSE", format!("{:#x}u", self.negated_inverse())),
        ];
        let alignment = if self.limbs().is_multiple_of(4) {
            16
        } else {
            8
        };
        let one = self.to_montgomery(&1u8.into());
        [
            definitions
                .iter()
                .map(|(key, value)| format!("#define {key} {value}\n"))
                .collect(),
            format!("enum {{ {name}_limbs = LIMBS }};\n"),
            format!("typedef struct ALIGNED({alignment}) {{ u32 limb[LIMBS]; }} {name};\n"),
            constant("zero", &BigUint::ZERO),
            constant("one", &one),
            constant("r_squared", &self.to_montgomery(&one)),
            constant("modulus", self.modulus()),
            constant("half_modulus", &(self.modulus() >> 1)),
            format!("#if HAS_PTX\n{}#endif\n", ptx::functions(self, name)),
            LIBRARY.to_owned(),
            definitions
                .iter()
                .map(|(key, _)| format!("#undef {}\n", key.trim_end_matches("(operation)")))
                .collect(),
        ]
        .concat()
    }
}
