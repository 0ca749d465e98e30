package emulated

import (
	"testing"

	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/frontend"

	"proofmill/groth16"
	"proofmill/internal/examples"
)

func prove(t *testing.T, circuit, assignment frontend.Circuit) {
	s := examples.NewQuickSetup(circuit)
	full := s.Witness(assignment)
	proof, err := groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK))
	if err == nil {
		err = gnark.Verify(proof, s.VK, examples.Must(full.Public()))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestECDSA(t *testing.T) {
	prove(t, &ECDSA{}, NewECDSA())
}

func TestARecursiveVerifier(t *testing.T) {
	circuit, assignment := NewRecursive(1)
	prove(t, circuit, assignment)
}
