// Package emulated has the circuits that compute in another field, which are slow to build.
package emulated

import (
	"crypto/rand"
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	signer "github.com/consensys/gnark-crypto/ecc/secp256k1/ecdsa"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"
	bn254 "github.com/consensys/gnark/std/algebra/emulated/sw_bn254"
	"github.com/consensys/gnark/std/algebra/emulated/sw_emulated"
	"github.com/consensys/gnark/std/math/emulated"
	recursion "github.com/consensys/gnark/std/recursion/groth16"
	"github.com/consensys/gnark/std/signature/ecdsa"

	"proofmill/internal/examples"
)

type (
	coordinate = emulated.Secp256k1Fp
	scalar     = emulated.Secp256k1Fr
)

// ECDSA checks a signature on secp256k1.
type ECDSA struct {
	Signature ecdsa.Signature[scalar]
	Key       ecdsa.PublicKey[coordinate, scalar]
	Digest    emulated.Element[scalar] `gnark:",public"`
}

// NewECDSA satisfies it with a new key.
func NewECDSA() *ECDSA {
	key, digest := examples.Must(signer.GenerateKey(rand.Reader)), []byte("thirty-two bytes of some message")
	signature := examples.Must(key.Sign(digest, nil))
	c := &ECDSA{Digest: emulated.ValueOf[scalar](signer.HashToInt(digest))}
	c.Signature.R = emulated.ValueOf[scalar](new(big.Int).SetBytes(signature[:32]))
	c.Signature.S = emulated.ValueOf[scalar](new(big.Int).SetBytes(signature[32:]))
	c.Key.X = emulated.ValueOf[coordinate](key.PublicKey.A.X)
	c.Key.Y = emulated.ValueOf[coordinate](key.PublicKey.A.Y)
	return c
}

// Define implements frontend.Circuit.
func (c *ECDSA) Define(api frontend.API) error {
	c.Key.Verify(api, sw_emulated.GetCurveParams[coordinate](), &c.Digest, &c.Signature)
	return nil
}

// Recursive verifies Groth16 proofs on BN254 under a fixed key, in a circuit on BN254.
type Recursive struct {
	Proofs    []recursion.Proof[bn254.G1Affine, bn254.G2Affine]
	Witnesses []recursion.Witness[bn254.ScalarField] `gnark:",public"`

	key recursion.VerifyingKey[bn254.G1Affine, bn254.G2Affine, bn254.GTEl] `gnark:"-"`
}

// NewRecursive gives the circuit for so many proofs of an examples.Cube, and an assignment.
func NewRecursive(count int) (circuit, assignment *Recursive) {
	inner := examples.NewSetup(ecc.BN254, &examples.Cube{})
	key := examples.Must(recursion.ValueOfVerifyingKeyFixed[bn254.G1Affine, bn254.G2Affine, bn254.GTEl](inner.VK))
	circuit, assignment = &Recursive{key: key}, &Recursive{}
	for i := range count {
		full := inner.Witness(examples.NewCube(3 + i))
		proof := examples.Must(groth16.Prove(inner.CCS, inner.PK, full))
		circuit.Proofs = append(circuit.Proofs, recursion.PlaceholderProof[bn254.G1Affine, bn254.G2Affine](inner.CCS))
		circuit.Witnesses = append(circuit.Witnesses, recursion.PlaceholderWitness[bn254.ScalarField](inner.CCS))
		assignment.Proofs = append(assignment.Proofs, examples.Must(recursion.ValueOfProof[bn254.G1Affine, bn254.G2Affine](proof)))
		assignment.Witnesses = append(assignment.Witnesses, examples.Must(recursion.ValueOfWitness[bn254.ScalarField](full)))
	}
	return circuit, assignment
}

// Define implements frontend.Circuit.
func (c *Recursive) Define(api frontend.API) error {
	verifier, err := recursion.NewVerifier[bn254.ScalarField, bn254.G1Affine, bn254.G2Affine, bn254.GTEl](api)
	if err != nil {
		return err
	}
	for i, proof := range c.Proofs {
		if err := verifier.AssertProof(c.key, proof, c.Witnesses[i]); err != nil {
			return err
		}
	}
	return nil
}
