//! Writing a key, in snarkjs's order of sections. The values of one polynomial are in memory at a time.

use std::io::{self, Write};

use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::{as_bytes, parallel};
use proofmill_device::Devices;
use proofmill_formats::container::count_bytes;
use proofmill_formats::mapping::check_unchanged;
use proofmill_formats::{CurveIdExt, SnarkjsCurve};
use proofmill_poly::ntt::{Ntt, Transform};

use super::key::Zkey;
use super::sections::{ADDITIONS, C0, COLUMNS, FOR_TESTS, HEADER, Layout, POLYNOMIAL, PROTOCOL};
use crate::equations::FIXED;
use crate::variant::Variant;

const PER_TASK: usize = 1 << 14;

impl<E: SnarkjsCurve> Zkey<E> {
    /// Writes a file that snarkjs proves with.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_with_progress(out, &|_| ())
    }

    /// The same, and tells `progress` what fraction is done.
    pub fn write_with_progress(
        &self,
        out: &mut dyn Write,
        progress: &dyn Fn(f64),
    ) -> io::Result<()> {
        let (variant, n) = (self.verifying_key.variant, self.verifying_key.domain_size());
        let (layout, is_fflonk) = (Layout::of(variant), variant == Variant::Fflonk);
        let protocol = |out: &mut dyn Write| {
            PROTOCOL.write(out, &[&count_bytes(variant.protocol().number())?])
        };
        let sections = if is_fflonk { 17 } else { 14 } + u32::from(self.is_for_tests);
        layout.format.write_start(out, sections)?;
        if is_fflonk {
            protocol(out)?;
        }
        self.write_wiring(out)?;
        self.write_polynomials(out, layout, progress)?;
        layout.powers.write(out, &[self.powers.bytes()])?;
        if is_fflonk {
            C0.write_start(out, size_of_val(&self.fixed[..]))?;
            for first in (0..FIXED * n).step_by(PER_TASK) {
                let places = first..(first + PER_TASK).min(FIXED * n);
                let tile = Vec::from_iter(places.map(|at| self.fixed[at % FIXED * n + at / FIXED]));
                out.write_all(as_bytes(&tile))?;
            }
        } else {
            protocol(out)?;
        }
        HEADER.write(out, &[&self.header()?])?;
        if self.is_for_tests {
            FOR_TESTS.write(out, &[])?;
        }
        check_unchanged(self.powers.bytes()).map_err(io::Error::other)
    }

    fn write_wiring(&self, out: &mut dyn Write) -> io::Result<()> {
        let size = 8 + 2 * size_of::<E::ScalarField>();
        ADDITIONS.write_start(out, self.additions.len() * size)?;
        for tile in self.additions.chunks(PER_TASK) {
            let parts = tile
                .iter()
                .flat_map(|it| [as_bytes(&it.wires), as_bytes(&it.factors)]);
            out.write_all(&Vec::from_iter(parts).concat())?;
        }
        let mut columns = COLUMNS.into_iter().zip(self.columns.iter());
        columns.try_for_each(|(section, wires)| section.write(out, &[as_bytes(wires)]))
    }

    fn write_polynomials(
        &self,
        out: &mut dyn Write,
        layout: &Layout,
        progress: &dyn Fn(f64),
    ) -> io::Result<()> {
        let key = &self.verifying_key;
        let (n, signals) = (key.domain_size(), key.public.max(1));
        let length = POLYNOMIAL * n * size_of::<E::ScalarField>();
        let ntt = self
            .domain(2)
            .and_then(|domain| Ntt::new(&Devices::cpu(), &domain));
        let ntt = ntt.map_err(io::Error::other)?;
        let mut values = parallel::map(4 * n, PER_TASK, |_| E::ScalarField::ZERO);
        let mut done = 0;
        // `fill` gives the coefficients from an index on.
        let mut write =
            |out: &mut dyn Write, fill: &(dyn Fn(usize, &mut [E::ScalarField]) + Sync)| {
                let (coefficients, padding) = values.split_at_mut(n);
                parallel::for_each_part(coefficients, PER_TASK, fill);
                parallel::for_each_part(padding, PER_TASK, &|_, part| {
                    part.fill(AdditiveGroup::ZERO)
                });
                out.write_all(as_bytes(coefficients))?;
                (ntt.apply_to_slice(Transform::FORWARD, &mut values)).map_err(io::Error::other)?;
                done += 1;
                progress(done as f64 / (FIXED + signals) as f64);
                out.write_all(as_bytes(&values))
            };

        let mut places = layout.order.into_iter();
        for &(section, count) in layout.polynomials {
            section.write_start(out, count * length)?;
            for place in places.by_ref().take(count) {
                write(out, &|first, part| {
                    part.copy_from_slice(&self.fixed[place * n + first..][..part.len()]);
                })?;
            }
        }
        layout.lagrange.write_start(out, signals * length)?;
        let scale = E::ScalarField::ONE / E::ScalarField::from(n as u64);
        for row in 0..signals {
            // Coefficient j of Lᵢ is ω^(−ij) / n.
            let ratio = key.root.pow([(n - row) as u64]);
            write(out, &|first, part| {
                let mut coefficient = scale * ratio.pow([first as u64]);
                for place in part {
                    *place = coefficient;
                    coefficient *= ratio;
                }
            })?;
        }
        Ok(())
    }

    fn header(&self) -> io::Result<Vec<u8>> {
        let key = &self.verifying_key;
        let mut header = Vec::new();
        for prime in [E::ID.base_prime(), E::ID.scalar_prime()] {
            header.extend(count_bytes(prime.len())?);
            header.extend(prime);
        }
        let additions = self.additions.len();
        for count in [
            self.wires + additions,
            key.public,
            key.domain_size(),
            additions,
            self.gates(),
        ] {
            header.extend(count_bytes(count)?);
        }
        header.extend(as_bytes(&key.shifts[1..]));
        let (commitments, tau_g2) = (as_bytes(&key.commitments), [key.tau_g2]);
        header.extend(match key.variant {
            Variant::Plonk => [commitments, as_bytes(&tau_g2)].concat(),
            Variant::Fflonk => {
                let roots = key.small_roots().map(|(_, root)| root);
                [as_bytes(&roots), as_bytes(&tau_g2), commitments].concat()
            }
        });
        Ok(header)
    }
}
