// Package groth16 stands in for gnark's package of that name, and proves with proofmill on a GPU or
// the CPU. Change the import, and give Prove the verifying key:
//
//	proof, err := groth16.Prove(ccs, pk, witness, groth16.WithVerifyingKey(vk))
//
// gnark solves the circuit, with its hints and yours, and verifies each proof before it is returned.
// The environment variable PROOFMILL_DEVICE chooses the device, and is read once.
package groth16

import (
	"errors"

	"github.com/consensys/gnark/backend"
	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"proofmill/internal/circuit"
	"proofmill/internal/curves"
)

// These are gnark's own.
type (
	Proof        = gnark.Proof
	ProvingKey   = gnark.ProvingKey
	VerifyingKey = gnark.VerifyingKey
)

// These are gnark's own.
var (
	Setup           = gnark.Setup
	DummySetup      = gnark.DummySetup
	Verify          = gnark.Verify
	NewCS           = gnark.NewCS
	NewProof        = gnark.NewProof
	NewProvingKey   = gnark.NewProvingKey
	NewVerifyingKey = gnark.NewVerifyingKey
)

// ErrNoVerifyingKey is the error of a call to Prove without WithVerifyingKey.
var ErrNoVerifyingKey = errors.New("proofmill: gnark's proving key cannot check a proof; pass groth16.WithVerifyingKey(vk)")

// WithVerifyingKey gives Prove the key that checks its proof. gnark's own provers ignore it.
func WithVerifyingKey(vk VerifyingKey) backend.ProverOption {
	return circuit.WithVerifyingKey(vk)
}

// Prove makes a proof and verifies it, for which it needs WithVerifyingKey. It takes gnark's other
// options too.
//
// The first call puts pk on the devices. It stays there until Release, or until pk is collected.
// Any number of goroutines may call it at once, and one's solver then runs during another's proof.
func Prove(r1cs constraint.ConstraintSystem, pk ProvingKey, fullWitness witness.Witness, opts ...backend.ProverOption) (Proof, error) {
	options, err := circuit.ParseOptions(opts)
	if err != nil {
		return nil, err
	}
	if curves.IsNil(options.VerifyingKey) {
		return nil, ErrNoVerifyingKey
	}
	prover, err := describe(r1cs, options.VerifyingKey)
	if err != nil {
		return nil, err
	}
	kept, err := keep(prover, pk)
	if err != nil {
		return nil, err
	}
	defer kept.leave()
	prover.key = kept.key
	solution, err := prover.solve(fullWitness, options)
	if err != nil {
		kept.report(err)
		return nil, err
	}
	proof, err := prover.finish(solution, options)
	kept.report(err)
	return proof, err
}
