// Package circuit runs gnark's solver, and exports what gnark's proving key lacks. It needs no C.
package circuit

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"

	"proofmill/internal/curves"
)

// Circuit is a compiled rank-1 constraint system.
type Circuit struct {
	Curve        *curves.Curve
	ccs          constraint.ConstraintSystem
	system       *constraint.System
	coefficients []byte
	commitments  constraint.Groth16Commitments
}

// Of checks that ccs is one that can be proved. It copies nothing.
func Of(ccs constraint.ConstraintSystem) (*Circuit, error) {
	curve, system, coefficients, err := curves.Of(ccs)
	if err != nil {
		return nil, err
	}
	commitments, ok := system.CommitmentInfo.(constraint.Groth16Commitments)
	if !ok || system.Type != constraint.SystemR1CS {
		return nil, errors.New("proofmill: the circuit is not for Groth16; compile it with r1cs.NewBuilder")
	}
	return &Circuit{curve, ccs, system, coefficients, commitments}, nil
}

// Constraints counts them.
func (c *Circuit) Constraints() int {
	return c.system.GetNbConstraints()
}

// CheckVerifyingKey checks that there is one, on the circuit's curve.
func (c *Circuit) CheckVerifyingKey(vk groth16.VerifyingKey) error {
	if curves.IsNil(vk) || vk.CurveID() != c.Curve.ID {
		return fmt.Errorf("proofmill: the verifying key (%T) is nil, or not on the circuit's curve %s", vk, c.Curve.ID)
	}
	return nil
}

// Verify has gnark read a proof and check it.
func (c *Circuit) Verify(raw []byte, vk groth16.VerifyingKey, public witness.Witness, options Options) (groth16.Proof, error) {
	proof := groth16.NewProof(c.Curve.ID)
	if _, err := proof.ReadFrom(bytes.NewReader(raw)); err != nil {
		return nil, fmt.Errorf("proofmill: gnark cannot read the proof: %w", err)
	}
	var opts []backend.VerifierOption
	if options.hash != nil {
		opts = append(opts, backend.WithVerifierHashToFieldFunction(&sharedHash{Hash: options.hash}))
	}
	if err := groth16.Verify(proof, vk, public, opts...); err != nil {
		return nil, fmt.Errorf("proofmill: gnark refuses the proof; use the keys of one setup: %w", err)
	}
	return proof, nil
}
