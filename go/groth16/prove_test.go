package groth16_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"hash"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend"
	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/solidity"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/consensys/gnark/logger"
	"github.com/rs/zerolog"

	"proofmill/groth16"
	. "proofmill/internal/examples"
)

// The two have one type.
var _ = append(slice(groth16.Prove), gnark.Prove)

func slice[T any](one T) []T { return []T{one} }

func TestProofsAreBlindedAndBindTheirSignals(t *testing.T) {
	for _, curve := range Curves {
		s := NewSetup(curve, &Committed{})
		full := s.Witness(NewCommitted(1))
		var files [2]bytes.Buffer
		for i := range files {
			proof, err := groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK))
			accept(t, s, full, proof, err)
			Must(proof.WriteTo(&files[i]))
			if groth16.Verify(proof, s.VK, Must(s.Witness(NewCommitted(2)).Public())) == nil {
				t.Error("the proof passes for other signals")
			}
		}
		if bytes.Equal(files[0].Bytes()[:32], files[1].Bytes()[:32]) {
			t.Error("two proofs share their A")
		}
	}
}

// squares has so many constraints, no public wire, and a wire that is in none of them.
type squares struct {
	X, Unused frontend.Variable
	rows      int
}

func (c *squares) Define(api frontend.API) error {
	x := c.X
	for range c.rows {
		x = api.Mul(x, x)
	}
	return nil
}

func TestTheSmallestDomains(t *testing.T) {
	for _, rows := range []int{1, 2, 3, 4, 5, 64} {
		ccs := Must(frontend.Compile(ecc.BN254.ScalarField(), r1cs.NewBuilder, &squares{rows: rows}, frontend.IgnoreUnconstrainedInputs()))
		pk, vk, err := groth16.Setup(ccs)
		Check(err)
		s := Setup{Curve: ecc.BN254, CCS: ccs, PK: pk, VK: vk}
		for _, x := range []int{0, 3} {
			full := s.Witness(&squares{X: x, Unused: 5})
			proof, err := groth16.Prove(ccs, pk, full, groth16.WithVerifyingKey(vk))
			accept(t, s, full, proof, err)
		}
	}
}

func TestADenseCircuit(t *testing.T) {
	s := NewSetup(ecc.BN254, NewDense(11))
	full := s.Witness(NewDense(11))
	proof, err := groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK))
	accept(t, s, full, proof, err)
}

func TestHashesOfCommitments(t *testing.T) {
	s := NewSetup(ecc.BN254, &Committed{})
	full := s.Witness(NewCommitted(1))
	for _, function := range []func() hash.Hash{sha256.New, sha256.New224, sha512.New} {
		proof := Must(groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK),
			backend.WithProverHashToFieldFunction(function()), backend.WithProverKZGFoldingHashFunction(sha256.New())))
		Check(gnark.Verify(proof, s.VK, Must(full.Public()), backend.WithVerifierHashToFieldFunction(function())))
		if gnark.Verify(proof, s.VK, Must(full.Public())) == nil {
			t.Error("the option was ignored")
		}
	}
	proof, err := gnark.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK))
	accept(t, s, full, proof, err)
}

var errOdd = errors.New("the value is odd")

func halve(_ *big.Int, in, out []*big.Int) error {
	if out[0].Rsh(in[0], 1); in[0].Bit(0) == 1 {
		return errOdd
	}
	return nil
}

type even struct {
	X frontend.Variable `gnark:",public"`
}

func (c *even) Define(api frontend.API) error {
	half, err := api.NewHint(halve, 1, c.X)
	if err == nil {
		api.AssertIsEqual(api.Mul(half[0], 2), c.X)
	}
	return err
}

func TestTheUsersHints(t *testing.T) {
	s := NewSetup(ecc.BN254, &even{})
	full, key, hints := s.Witness(&even{10}), groth16.WithVerifyingKey(s.VK), backend.WithSolverOptions(solver.WithHints(halve))
	_, err := groth16.Prove(s.CCS, s.PK, full, key)
	refuse(t, err, "missing hint")
	proof, err := groth16.Prove(s.CCS, s.PK, full, key, hints)
	accept(t, s, full, proof, err)
	if _, err = groth16.Prove(s.CCS, s.PK, s.Witness(&even{11}), hints, key); !errors.Is(err, errOdd) {
		t.Error(err)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	s, other, unknown := NewSetup(ecc.BN254, &Cube{}), NewSetup(ecc.BLS12_381, &Cube{}), NewSetup(ecc.BW6_761, &Cube{})
	full, key := s.Witness(NewCube(3)), groth16.WithVerifyingKey(s.VK)
	failure := func(_ groth16.Proof, err error) error { return err }
	if err := failure(groth16.Prove(s.CCS, s.PK, full)); !errors.Is(err, groth16.ErrNoVerifyingKey) {
		t.Error(err)
	}
	refuse(t, failure(groth16.Prove(nil, s.PK, full, key)), "circuit")
	refuse(t, failure(groth16.Prove(unknown.CCS, unknown.PK, full, key)), "BLS12-377")
	refuse(t, failure(groth16.Prove(Must(frontend.Compile(ecc.BN254.ScalarField(), scs.NewBuilder, &Cube{})), s.PK, full, key)), "r1cs.NewBuilder")
	refuse(t, failure(groth16.Prove(s.CCS, nil, full, key)), "proving key")
	refuse(t, failure(groth16.Prove(s.CCS, other.PK, full, key)), "proving key")
	refuse(t, failure(groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(other.VK))), "verifying key")
	refuse(t, failure(groth16.Prove(s.CCS, s.PK, full, key, nil)), "option")
	refuse(t, failure(groth16.Prove(s.CCS, s.PK, nil, key)), "witness")
	refuse(t, failure(groth16.Prove(s.CCS, s.PK, other.Witness(NewCube(3)), key)), "witness")
	refuse(t, failure(groth16.Prove(s.CCS, s.PK, Must(full.Public()), key)), "witness size")
	refuse(t, failure(groth16.Prove(s.CCS, s.PK, s.Witness(&Cube{X: 3, Y: 4}), key)), "not satisfied")
	proof, err := groth16.Prove(s.CCS, s.PK, full, key)
	accept(t, s, full, proof, err)
}

// doubled has the sizes of a Cube.
type doubled Cube

func (c *doubled) Define(api frontend.API) error {
	api.AssertIsEqual(c.Y, api.Add(api.Mul(c.X, c.X, c.X), c.X, c.X))
	return nil
}

func TestAnotherCircuitsMatricesAreNotKept(t *testing.T) {
	for y, failure := range map[int]string{33: "not all of one circuit", 34: "not satisfied"} {
		s := NewSetup(ecc.BN254, &Cube{})
		full, key := s.Witness(NewCube(3)), groth16.WithVerifyingKey(s.VK)
		_, err := groth16.Prove(Compile(ecc.BN254, &doubled{}), s.PK, s.Witness(&Cube{X: 3, Y: y}), key)
		refuse(t, err, failure)
		proof, err := groth16.Prove(s.CCS, s.PK, full, key)
		accept(t, s, full, proof, err)
	}
}

type equal struct{ X, Y frontend.Variable }

func (c *equal) Define(api frontend.API) error {
	api.AssertIsEqual(c.X, c.Y)
	return nil
}

func TestAWrongWitnessIsInNoErrorAndNoLog(t *testing.T) {
	const secret = "987654321987654321"
	s := NewSetup(ecc.BN254, &equal{})
	// Under test, gnark's logger starts disabled.
	var log bytes.Buffer
	defer logger.Set(logger.Logger())
	logger.Set(logger.Logger().Output(&log).Level(zerolog.DebugLevel))

	_, err := groth16.Prove(s.CCS, s.PK, s.Witness(&equal{X: secret, Y: 1}), groth16.WithVerifyingKey(s.VK))
	refuse(t, err, "constraint #0 is not satisfied")
	Must(groth16.Prove(s.CCS, s.PK, s.Witness(&equal{X: 1, Y: 1}), groth16.WithVerifyingKey(s.VK)))
	if said := err.Error() + log.String(); strings.Contains(said, secret) || !strings.Contains(said, "solver done") {
		t.Error(said)
	}
	refuse(t, errors.Unwrap(err), secret)
}

// They share a lookup table and the state of a hash, and the key comes and goes under them.
func TestManyGoroutines(t *testing.T) {
	s := NewSetup(ecc.BN254, &Committed{})
	opts := []backend.ProverOption{groth16.WithVerifyingKey(s.VK), solidity.WithProverTargetSolidityVerifier(backend.GROTH16)}
	var group sync.WaitGroup
	for seed := range 12 {
		full := s.Witness(NewCommitted(seed))
		group.Add(1)
		go func() {
			defer group.Done()
			for round := range 3 {
				proof, err := groth16.Prove(s.CCS, s.PK, full, opts...)
				if err == nil {
					err = gnark.Verify(proof, s.VK, Must(full.Public()), solidity.WithVerifierTargetSolidityVerifier(backend.GROTH16))
				}
				if err != nil {
					t.Error(err)
				}
				if seed%4 == round {
					groth16.Release(s.PK)
				}
			}
		}()
	}
	group.Wait()
}

func TestKeysStayUntilTheyAreReleasedOrCollected(t *testing.T) {
	s := NewSetup(ecc.BN254, &Cube{})
	prove := func() any {
		Must(groth16.Prove(s.CCS, s.PK, s.Witness(NewCube(3)), groth16.WithVerifyingKey(s.VK)))
		return groth16.KeptFor(s.PK)
	}
	first := prove()
	if prove() != first {
		t.Error("the key was loaded twice")
	}
	groth16.Release(s.PK)
	if !groth16.IsFreed(first) {
		t.Error("a released key is still there")
	}
	second := prove()
	if groth16.IsFreed(second) {
		t.Error("the key did not come back")
	}
	// The limit on the whole test ends this if the key is never freed.
	for s.PK = nil; !groth16.IsFreed(second); time.Sleep(time.Millisecond) {
		runtime.GC()
	}
}

func TestASeries(t *testing.T) {
	s := NewSetup(ecc.BN254, &Committed{})
	prover := Must(groth16.NewProver(s.CCS, s.PK, s.VK))
	wrong := NewCommitted(2)
	wrong.Found = 1
	all := []witness.Witness{s.Witness(NewCommitted(1)), s.Witness(wrong), s.Witness(NewCommitted(3)), s.Witness(NewCommitted(4))}
	done := 0
	for proof, err := range prover.ProveAll(slices.Values(all)) {
		if done == 1 {
			refuse(t, err, "not satisfied")
		} else {
			accept(t, s, all[done], proof, err)
		}
		done++
	}
	if done != len(all) {
		t.Errorf("%d results", done)
	}
	for range prover.ProveAll(slices.Values(all)) {
		break
	}
	if Must(prover.Devices()) == "" {
		t.Error("no device is named")
	}
	Check(prover.Close())
	Check(prover.Close())
	if _, err := prover.Prove(all[0]); !errors.Is(err, groth16.ErrClosed) {
		t.Error(err)
	}
}
