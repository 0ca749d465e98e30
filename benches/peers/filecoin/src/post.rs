//! Filecoin's Winning Proof of Spacetime, from its own crates, over one sector of random data.

use anyhow::Result;
use blstrs::Scalar;
use filecoin_hashers::poseidon::{PoseidonDomain, PoseidonFunction, PoseidonHasher};
use filecoin_hashers::{Domain, HashFunction};
use storage_proofs_core::api_version::ApiVersion;
use storage_proofs_core::compound_proof::{self, CompoundProof};
use storage_proofs_core::merkle::{DiskTree, MerkleTreeTrait, generate_tree};
use storage_proofs_core::util::NODE_SIZE;
use storage_proofs_post::fallback::{
    FallbackPoStCircuit, FallbackPoStCompound, PrivateInputs, PrivateSector, PublicInputs,
    PublicSector, SetupParams,
};

use typenum::{U0, U8};

type Tree = DiskTree<PoseidonHasher, U8, U0, U0>;
type Compound = FallbackPoStCompound<Tree>;

/// The network's count. Its circuit repeats the sector for each of them.
const CHALLENGES: usize = 66;

/// The circuit with its values, and its public inputs.
pub fn winning(sector_size: u64) -> Result<(FallbackPoStCircuit<Tree>, Vec<Scalar>)> {
    let rng = &mut rand::thread_rng();
    let settings = Compound::setup(&compound_proof::SetupParams {
        vanilla_params: SetupParams {
            sector_size,
            challenge_count: 1,
            sector_count: CHALLENGES,
            api_version: ApiVersion::V1_2_0,
        },
        partitions: Some(1),
        priority: false,
    })?;
    let (_, tree) = generate_tree::<Tree, _>(rng, sector_size as usize / NODE_SIZE, None);
    let comm_c = PoseidonDomain::random(rng);
    let comm_r_last = tree.root();
    let sector = PublicSector {
        id: 1.into(),
        comm_r: PoseidonFunction::hash2(&comm_c, &comm_r_last),
    };
    let public = PublicInputs {
        randomness: PoseidonDomain::random(rng),
        prover_id: PoseidonDomain::random(rng),
        sectors: vec![sector; CHALLENGES],
        k: None,
    };
    let sectors = [(); CHALLENGES].map(|()| PrivateSector {
        tree: &tree,
        comm_c,
        comm_r_last,
    });
    Compound::circuit_for_test(&settings, &public, &PrivateInputs { sectors: &sectors })
}
