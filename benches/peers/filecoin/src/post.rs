//! Filecoin's Proofs of Spacetime, from its own crates, over sectors of 32 GiB.

use std::collections::HashMap;
use std::iter::successors;

use anyhow::Result;
use blstrs::Scalar;
use filecoin_hashers::poseidon::{PoseidonDomain as Node, PoseidonFunction, PoseidonHasher};
use filecoin_hashers::{Domain, HashFunction};
use rayon::prelude::*;
use storage_proofs_core::api_version::ApiVersion;
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_core::merkle::DiskTree;
use storage_proofs_post::fallback::{
    FallbackPoStCircuit, FallbackPoStCompound, PublicInputs, PublicParams, PublicSector, Sector,
    generate_leaf_challenge, get_challenge_index,
};
use typenum::{U0, U8};

/// Eight trees of arity eight under one root.
type Tree = DiskTree<PoseidonHasher, U8, U8, U0>;
pub type Circuit = FallbackPoStCircuit<Tree>;

const ARITY: u64 = 8;
const LEVELS: usize = 10;
const SECTOR_BYTES: u64 = 32 * ARITY.pow(LEVELS as u32);
const VERSION: ApiVersion = ApiVersion::V1_1_0;

fn parent<H: HashFunction<Node>>(children: &[Node]) -> Node {
    H::default().multi_node(children, 0)
}

/// The tree of a sector that is zero but for a few leaves, so that only their paths are stored.
struct SparseTree {
    /// From the leaves up to the root: the node over zeros, and the others by their position.
    levels: Vec<(Node, HashMap<u64, Node>)>,
}

impl SparseTree {
    fn with_random_leaves(positions: &[u64]) -> Self {
        let leaf = |position: &u64| (*position, Node::random(&mut rand::thread_rng()));
        let leaves = (Node::default(), positions.iter().map(leaf).collect());
        let above = |level: &(Node, HashMap<u64, Node>)| {
            let node = |child: &u64| {
                let children = Self::children(level, child / ARITY);
                (child / ARITY, parent::<PoseidonFunction>(&children))
            };
            let over_zeros = parent::<PoseidonFunction>(&[level.0; ARITY as usize]);
            Some((over_zeros, level.1.keys().map(node).collect()))
        };
        Self {
            levels: successors(Some(leaves), above).take(LEVELS + 1).collect(),
        }
    }

    fn children((over_zeros, others): &(Node, HashMap<u64, Node>), parent: u64) -> Vec<Node> {
        let child = |position| *others.get(&position).unwrap_or(over_zeros);
        (parent * ARITY..(parent + 1) * ARITY).map(child).collect()
    }

    /// The siblings at each level, and the place among them of the leaf's ancestor.
    fn path(&self, mut position: u64) -> Vec<(Vec<Option<Scalar>>, Option<usize>)> {
        let step = |level| {
            let place = (position % ARITY) as usize;
            position /= ARITY;
            let mut siblings = Self::children(level, position);
            siblings.remove(place);
            (
                Vec::from_iter(siblings.into_iter().map(|node| Some(node.into()))),
                Some(place),
            )
        };
        self.levels[..LEVELS].iter().map(step).collect()
    }
}

/// A circuit with its values, and its public inputs. It has `challenges` in each of its `parts`, which
/// are divided evenly among `sectors`.
fn post(sectors: usize, parts: usize, challenges: usize) -> Result<(Circuit, Vec<Scalar>)> {
    let settings = PublicParams {
        sector_size: SECTOR_BYTES,
        challenge_count: challenges,
        sector_count: parts,
        api_version: VERSION,
    };
    let random = || Node::random(&mut rand::thread_rng());
    let randomness = random();
    let parts_of = |id: usize| {
        let challenged = |part| {
            let index = |n| get_challenge_index(VERSION, part, challenges, n);
            let leaf = |n| generate_leaf_challenge(&settings, randomness, id as u64, index(n));
            Vec::from_iter((0..challenges).map(leaf))
        };
        let own = id * parts / sectors..(id + 1) * parts / sectors;
        let positions = Vec::from_iter(own.map(challenged));
        let tree = SparseTree::with_random_leaves(&positions.concat());
        let comm_c = random();
        let comm_r_last = tree.levels[LEVELS].1[&0];
        let public = PublicSector {
            id: (id as u64).into(),
            comm_r: PoseidonFunction::hash2(&comm_c, &comm_r_last),
        };
        let part = |positions: &Vec<u64>| Sector {
            id: Some(public.id.into()),
            comm_r: Some(public.comm_r.into()),
            comm_c: Some(comm_c.into()),
            comm_r_last: Some(comm_r_last.into()),
            leafs: (positions.iter().map(|at| Some(tree.levels[0].1[at].into()))).collect(),
            paths: positions.iter().map(|at| tree.path(*at).into()).collect(),
        };
        Vec::from_iter(
            positions
                .iter()
                .map(|positions| (public.clone(), part(positions))),
        )
    };
    let (public, parts) = (0..sectors).into_par_iter().flat_map_iter(parts_of).unzip();
    let public = PublicInputs {
        randomness,
        prover_id: random(),
        sectors: public,
        k: None,
    };
    let circuit = Circuit {
        prover_id: Some(public.prover_id.into()),
        sectors: parts,
    };
    let inputs = FallbackPoStCompound::<Tree>::generate_public_inputs(&public, &settings, None)?;
    Ok((circuit, inputs))
}

/// Winning PoSt has the network's 66 challenges in one sector, and a part of the circuit for each.
pub fn winning() -> Result<(Circuit, Vec<Scalar>)> {
    post(1, 66, 1)
}

/// A partition of Window PoSt has the network's 10 challenges in each sector.
pub fn window(sectors: usize) -> Result<(Circuit, Vec<Scalar>)> {
    post(sectors, sectors, 10)
}
