package native

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"

	"proofmill/internal/circuit"
	. "proofmill/internal/examples"
)

// What only a caller from C can get wrong.
func TestTheCInterfaceChecksItsBuffers(t *testing.T) {
	s := NewSetup(ecc.BN254, &Committed{})
	compiled := Must(circuit.Of(s.CCS))
	var dump bytes.Buffer
	Check(s.PK.WriteDump(&dump))
	matrices := Must(compiled.Matrices(s.VK, circuit.OwnHash))
	key := Must(Load(dump.Bytes(), matrices))
	defer key.Close()
	clear(dump.Bytes())
	clear(matrices)
	solution := Must(compiled.Solve(s.Witness(NewCommitted(1)), circuit.Options{}, key.Commit))
	wires, points := solution.Wires, solution.Commitments

	refuse := func(words string) func([]byte, error) {
		return func(_ []byte, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), words) {
				t.Errorf("got %v, want an error with %q", err, words)
			}
		}
	}
	refuse("no commitment 3")(key.Commit(3, nil))
	refuse("has 0 values")(key.Commit(0, nil))
	refuse("values")(key.Prove(wires[:len(wires)-1], points))
	refuse("has 2 commitments")(key.Prove(wires, points[64:]))
	refuse("not on the curve")(key.Prove(wires, slices.Concat([]byte{points[0] ^ 1}, points[1:])))
	refuse("no valid proof")(key.Prove(wires, slices.Concat(points[64:128], points[:64], points[128:])))
	refuse("not below the prime")(key.Prove(slices.Concat(wires[32:], bytes.Repeat([]byte{255}, 32)), points))
	refuse("start with the value 1")(key.Prove(make([]byte, len(wires)), points))

	unaligned := slices.Concat([]byte{0}, wires)[1:]
	Must(compiled.Verify(Must(key.Prove(unaligned, points)), s.VK, Must(s.Witness(NewCommitted(1)).Public()), circuit.Options{}))
}
