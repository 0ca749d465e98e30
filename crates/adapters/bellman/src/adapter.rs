//! What the modules for bellman and bellperson have in common. The two libraries give their types
//! and traits the same names, but share none, so no generic code can serve both.

/// Writes the common part in the types that the calling module has imported. That module also
/// defines `encode` for a scalar, `variable` for an index and `terms` for a sum. Any items given
/// join the implementation of `ConstraintSystem`.
macro_rules! adapter {
    ($($further:tt)*) => {
        /// Parameters and their circuit's matrices, loaded onto devices. Any number of threads may
        /// prove with it at once.
        pub struct PreparedKey(Loaded);

        impl PreparedKey {
            /// Loads `parameters` onto `devices`. They have no matrices, so `circuit` is run for
            /// them as it was at setup: it needs no values.
            pub fn new(
                devices: &Devices,
                parameters: &Parameters,
                circuit: impl Circuit<Scalar>,
                options: &Options,
            ) -> Result<Self, Error> {
                let mut recorder: ForConstraints = synthesise(circuit, 0)?;
                Loaded::new(devices, parameters, recorder.take_constraints(), options).map(Self)
            }

            /// A verified proof, blinded with fresh values from the operating system.
            pub fn prove(&self, circuit: impl Circuit<Scalar>) -> Result<Proof<Bls12>, Error> {
                self.prove_from(|private| synthesise(circuit, private))
            }

            /// A verified proof for the values that `record` finds, given the number of private
            /// variables.
            pub(crate) fn prove_from(
                &self,
                record: impl FnOnce(usize) -> Result<ForValues, Error>,
            ) -> Result<Proof<Bls12>, Error> {
                let recorder = record(self.0.private())?;
                self.0.prove(recorder.into_values()).map(decode)
            }

            /// The devices that proofs now run on, described.
            pub fn devices(&self) -> String {
                self.0.devices()
            }
        }

        /// One run of `circuit` gives both a key fit for `proofs` proofs, and the first of them.
        fn prove_first(
            circuit: impl Circuit<Scalar>,
            identity: Identity,
            parameters: Parameters,
            proofs: usize,
        ) -> Result<(PreparedKey, Proof<Bls12>), Error> {
            make_room(parameters.bytes());
            let mut recorder: ForBoth = synthesise(circuit, parameters.l.len())?;
            let constraints = recorder.take_constraints();
            let values = recorder.into_values();
            let (loaded, proof) =
                Loaded::with_first_proof(identity, &parameters, constraints, values, proofs)?;
            Ok((PreparedKey(loaded), decode(proof)))
        }

        fn prove_again(
            circuit: impl Circuit<Scalar>,
            kept: &KeptKey<ark_bls12_381::Bls12_381>,
        ) -> Result<Proof<Bls12>, Error> {
            let assign = || {
                let recorder: ForValues = synthesise(circuit, kept.wires())?;
                let values = recorder.into_values();
                Ok::<_, Error>((values.public, values.witness))
            };
            Ok(decode(ProofBytes::of(&kept.prove_with(assign)?)))
        }

        fn identity_of(parameters: &groth16::Parameters<Bls12>) -> Identity {
            let mut head = Vec::new();
            (parameters.vk.write(&mut head)).expect("a vector takes any bytes");
            let in_g1 = [&parameters.h, &parameters.l, &parameters.a, &parameters.b_g1];
            let identity = Identity::new(head).with_shared(&parameters.b_g2);
            in_g1.into_iter().fold(identity, Identity::with_shared)
        }

        /// The text of a `proof.json`, for snarkjs.
        pub fn proof_to_json(proof: &Proof<Bls12>) -> String {
            let [a, c] = [proof.a, proof.c].map(|point| point.to_uncompressed());
            let b = proof.b.to_uncompressed();
            ProofBytes { a, b, c }.to_json()
        }

        /// The text of a `public.json`, for snarkjs.
        pub fn public_to_json(inputs: &[Scalar]) -> String {
            encoding::public_to_json(inputs.iter().map(encode))
        }

        impl TryFrom<&groth16::Parameters<Bls12>> for Parameters {
            type Error = Error;

            fn try_from(from: &groth16::Parameters<Bls12>) -> Result<Self, Error> {
                let mut head = Vec::new();
                from.vk.write(&mut head).map_err(SynthesisError::from)?;
                let in_g1 = [&from.h, &from.l, &from.a, &from.b_g1].map(|list| list.as_slice());
                let encode_g1 = G1Affine::to_uncompressed;
                let encode_g2 = G2Affine::to_uncompressed;
                Self::convert(&head, in_g1, &from.b_g2, encode_g1, encode_g2)
            }
        }

        /// A proof in the library's types. The prover has checked the points, so decoding cannot
        /// fail.
        fn decode(proof: ProofBytes) -> Proof<Bls12> {
            Proof {
                a: G1Affine::from_uncompressed_unchecked(&proof.a).unwrap(),
                b: G2Affine::from_uncompressed_unchecked(&proof.b).unwrap(),
                c: G1Affine::from_uncompressed_unchecked(&proof.c).unwrap(),
            }
        }

        fn synthesise<const CONSTRAINTS: bool, const VALUES: bool>(
            circuit: impl Circuit<Scalar>,
            private: usize,
        ) -> Result<Recorder<CONSTRAINTS, VALUES>, Error> {
            let _span = timeline::span("synthesise");
            let mut recorder = Recorder::start(private);
            circuit.synthesize(&mut recorder)?;
            Ok(recorder)
        }

        type Sum = LinearCombination<Scalar>;

        impl<const CONSTRAINTS: bool, const VALUES: bool> ConstraintSystem<Scalar>
            for Recorder<CONSTRAINTS, VALUES>
        {
            type Root = Self;

            fn alloc<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
            where
                F: FnOnce() -> Result<Scalar, SynthesisError>,
            {
                let index = self.allocate(Kind::Private, || value().map(|value| encode(&value)))?;
                Ok(variable(Index::Aux(index)))
            }

            fn alloc_input<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
            where
                F: FnOnce() -> Result<Scalar, SynthesisError>,
            {
                let index = self.allocate(Kind::Input, || value().map(|value| encode(&value)))?;
                Ok(variable(Index::Input(index)))
            }

            fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, a: LA, b: LB, _: LC)
            where
                LA: FnOnce(Sum) -> Sum,
                LB: FnOnce(Sum) -> Sum,
            {
                let located = |(index, coefficient)| match index {
                    Index::Input(index) => (Kind::Input, index, encode(coefficient)),
                    Index::Aux(index) => (Kind::Private, index, encode(coefficient)),
                };
                if CONSTRAINTS {
                    let sums = [a(Sum::zero()), b(Sum::zero())];
                    self.constrain(sums.each_ref().map(|sum| terms(sum).map(located)));
                }
            }

            fn push_namespace<NR, N>(&mut self, _: N) {}

            fn pop_namespace(&mut self) {}

            fn get_root(&mut self) -> &mut Self {
                self
            }

            $($further)*
        }
    };
}

pub(crate) use adapter;
