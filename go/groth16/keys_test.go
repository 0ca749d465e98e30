package groth16_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"

	"proofmill/groth16"
	. "proofmill/internal/examples"
)

func accept(t *testing.T, s Setup, full witness.Witness, proof groth16.Proof, err error) {
	t.Helper()
	if err == nil {
		err = gnark.Verify(proof, s.VK, Must(full.Public()))
	}
	if err != nil {
		t.Error(err)
	}
}

func refuse(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func forms(pk groth16.ProvingKey) map[string][]byte {
	var compressed, raw, dump bytes.Buffer
	Must(pk.WriteTo(&compressed))
	Must(pk.WriteRawTo(&raw))
	Check(pk.WriteDump(&dump))
	return map[string][]byte{"compressed": compressed.Bytes(), "raw": raw.Bytes(), "dump": dump.Bytes()}
}

func open(t *testing.T, s Setup, key []byte) (*groth16.Prover, error) {
	path := filepath.Join(t.TempDir(), "circuit.pk")
	Check(os.WriteFile(path, key, 0o600))
	// The prover must not need the file once it has it.
	defer os.Truncate(path, 0)
	return groth16.OpenProver(s.CCS, path, s.VK)
}

func TestEachFormOfKey(t *testing.T) {
	for _, curve := range Curves {
		t.Run(curve.String(), func(t *testing.T) {
			plain, committed := NewSetup(curve, &Cube{}), NewSetup(curve, &Committed{})
			for s, full := range map[Setup]witness.Witness{
				plain:     plain.Witness(NewCube(3)),
				committed: committed.Witness(NewCommitted(7)),
			} {
				for form, key := range forms(s.PK) {
					prover, err := open(t, s, key)
					if err != nil {
						t.Fatal(form, err)
					}
					proof, err := prover.Prove(full)
					accept(t, s, full, proof, err)
					Check(prover.Close())
				}
			}
		})
	}
}

const versions = "gnark 0.14, 0.15 and 0.16"

func TestOtherLayoutsAreRefused(t *testing.T) {
	s := NewSetup(ecc.BN254, &Cube{})
	const domainFlag = 8 + 5*32
	for form, key := range forms(s.PK) {
		for name, other := range map[string][]byte{
			"no count of commitments": key[:len(key)-4],
			"no flag in the domain":   slices.Delete(slices.Clone(key), domainFlag, domainFlag+1),
			"a further field":         append(slices.Clone(key), 0, 0, 0, 0),
			"half":                    key[:len(key)/2],
			"text":                    []byte("not a key"),
		} {
			t.Run(form+"/"+name, func(t *testing.T) {
				_, err := open(t, s, other)
				refuse(t, err, versions)
				refuse(t, err, "circuit.pk")
			})
		}
	}
	_, err := open(t, s, forms(NewSetup(ecc.BW6_761, &Cube{}).PK)["raw"])
	refuse(t, err, versions)
	_, err = open(t, s, forms(NewSetup(ecc.BLS12_377, &Cube{}).PK)["raw"])
	refuse(t, err, "is on bls12-377")
	_, err = open(t, s, nil)
	refuse(t, err, "is empty")
	_, err = groth16.OpenProver(s.CCS, filepath.Join(t.TempDir(), "absent"), s.VK)
	refuse(t, err, "absent: cannot be read")

	dump := forms(s.PK)["dump"]
	clear(dump[len(dump)-128:])
	_, err = open(t, s, dump)
	refuse(t, err, "zeros in place of points")
}

// A changed bit is refused, fails the proof, or lies in a part that no proof needs.
func TestDamagedKeysGiveNoBadProof(t *testing.T) {
	s := NewSetup(ecc.BN254, &Cube{})
	full := s.Witness(NewCube(3))
	for form, key := range forms(s.PK) {
		refused, tried := 0, 0
		for at := 0; at < len(key); at, tried = at+13, tried+1 {
			damaged := slices.Clone(key)
			damaged[at] ^= 0x80 >> (at % 8)
			prover, err := open(t, s, damaged)
			if err == nil {
				var proof groth16.Proof
				if proof, err = prover.Prove(full); err == nil {
					accept(t, s, full, proof, nil)
				}
				Check(prover.Close())
			}
			if err != nil {
				refused++
				if strings.Contains(err.Error(), "unexpectedly") || strings.Contains(err.Error(), "gnark refuses") {
					t.Error(form, at, err)
				}
			}
		}
		if refused < tried/2 {
			t.Errorf("%s: only %d of %d changes were noticed", form, refused, tried)
		}
	}
}

func TestKeysOfAnotherSetupAreRefused(t *testing.T) {
	s, again, larger := NewSetup(ecc.BN254, &Cube{}), NewSetup(ecc.BN254, &Cube{}), NewSetup(ecc.BN254, &Committed{})
	_, err := groth16.NewProver(s.CCS, s.PK, again.VK)
	refuse(t, err, "another setup")
	_, err = groth16.NewProver(s.CCS, larger.PK, larger.VK)
	refuse(t, err, "wires")
	_, err = groth16.NewProver(s.CCS, groth16.NewProvingKey(ecc.BN254), s.VK)
	refuse(t, err, versions)
	_, err = groth16.NewProver(s.CCS, s.PK, groth16.NewVerifyingKey(ecc.BN254))
	refuse(t, err, "verifying key")
}

func TestAKeyThatIsReadOverAnotherReplacesIt(t *testing.T) {
	s := NewSetup(ecc.BN254, &Cube{})
	full := s.Witness(NewCube(3))
	for range 2 {
		proof, err := groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK))
		accept(t, s, full, proof, err)
		other := NewSetup(ecc.BN254, &Cube{})
		for from, to := range map[io.WriterTo]io.ReaderFrom{other.PK: s.PK, other.VK: s.VK} {
			var file bytes.Buffer
			Must(from.WriteTo(&file))
			Must(to.ReadFrom(&file))
		}
	}
}
