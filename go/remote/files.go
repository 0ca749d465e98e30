// Package remote lets another process make gnark's Groth16 proofs: `proofmill gnark prove`, or
// `proofmill serve` with a card that many clients share. It is pure Go.
//
// gnark's proving key has no matrices, and only gnark can solve its circuits, so both are exported here.
package remote

import (
	"errors"
	"io"

	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"proofmill/internal/circuit"
	"proofmill/internal/curves"
)

func parse(ccs constraint.ConstraintSystem, opts []backend.ProverOption) (*circuit.Circuit, circuit.Options, error) {
	compiled, badCircuit := circuit.Of(ccs)
	options, badOptions := circuit.ParseOptions(opts)
	return compiled, options, errors.Join(badCircuit, badOptions)
}

// WriteMatrices writes a .matrices file, which holds the circuit and vk. Give it the options that the
// witnesses will be solved with, since it records the hash of the commitments.
func WriteMatrices(w io.Writer, ccs constraint.ConstraintSystem, vk groth16.VerifyingKey, opts ...backend.ProverOption) error {
	compiled, options, err := parse(ccs, opts)
	if err != nil {
		return err
	}
	file, err := compiled.Matrices(vk, compiled.NameHash(options))
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

// WriteSolved solves the circuit, and writes a .solved file. That is as secret as the witness.
//
// Solving needs only the CommitmentKeys of pk, and a circuit with no commitments takes nil.
func WriteSolved(w io.Writer, ccs constraint.ConstraintSystem, pk groth16.ProvingKey, fullWitness witness.Witness, opts ...backend.ProverOption) error {
	compiled, options, err := parse(ccs, opts)
	if err != nil {
		return err
	}
	solution, err := solve(compiled, pk, fullWitness, options)
	if err != nil {
		return err
	}
	defer solution.Clear()
	file, _ := compiled.SolvedFile(solution)
	_, err = io.Copy(w, file)
	return err
}

func solve(compiled *circuit.Circuit, pk groth16.ProvingKey, full witness.Witness, options circuit.Options) (*circuit.Solution, error) {
	return compiled.Solve(full, options, func(index int, values []byte) ([]byte, error) {
		return compiled.Curve.Commit(pk, index, values)
	})
}

// CommitmentKeys gives the part of pk that solving needs. It is a proving key with nothing else in
// it, so a client can store and read it with gnark's own methods.
func CommitmentKeys(pk groth16.ProvingKey) (groth16.ProvingKey, error) {
	if curves.IsNil(pk) {
		return nil, errors.New("proofmill: the proving key is nil")
	}
	curve, err := curves.Named(pk.CurveID())
	if err != nil {
		return nil, err
	}
	return curve.Trim(pk)
}
