package circuit

import (
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend/cs"

	"proofmill/internal/curves"
)

// Committer gives the point of one commitment, from the values of its private wires.
type Committer func(index int, values []byte) ([]byte, error)

// Solution is what a proof starts from.
type Solution struct {
	Wires, Commitments []byte
	vectors            [4][]byte
}

// Clear overwrites the wires, and the rows' values that came with them.
func (s *Solution) Clear() {
	for _, vector := range s.vectors {
		clear(vector)
	}
}

// Solve finds every wire. Any number of goroutines may call it at once.
func (c *Circuit) Solve(full witness.Witness, options Options, commit Committer) (*Solution, error) {
	if curves.IsNil(full) || !c.Curve.IsVector(full.Vector()) {
		return nil, fmt.Errorf("proofmill: the witness is nil, or not over the scalars of %s", c.Curve.ID)
	}
	commitments := make([]byte, len(c.commitments)*c.Curve.PointBytes)
	// Our own errors hold no value, so they are not redacted.
	var ours atomic.Pointer[error]
	challenge := c.hint(options, commit, commitments)
	hint := solver.OverrideHint(solver.GetHintID(cs.Bsb22CommitmentComputePlaceholder), func(modulus *big.Int, in, out []*big.Int) error {
		err := challenge(modulus, in, out)
		if err != nil {
			ours.Store(&err)
		}
		return err
	})

	if turn := c.turn(); turn != nil {
		turn.Lock()
		defer turn.Unlock()
	}
	solution, err := c.ccs.Solve(full, append(slices.Clip(options.solver), hint)...)
	if own := ours.Load(); own != nil {
		return nil, *own
	}
	if err != nil {
		return nil, redacted{err}
	}
	vectors := c.Curve.Solution(solution)
	return &Solution{vectors[0], commitments, vectors}, nil
}

// hint finds a commitment's challenge, and keeps its point in commitments. The inputs are the number
// of the commitment, the wires that are hashed with it, and those that it commits to.
func (c *Circuit) hint(options Options, commit Committer, commitments []byte) solver.Hint {
	return func(modulus *big.Int, in, out []*big.Int) error {
		index := int(in[0].Int64())
		if index < 0 || index >= len(c.commitments) {
			return errors.New("proofmill: the circuit asks for a commitment that it does not list")
		}
		first := 1 + len(c.commitments[index].PublicAndCommitmentCommitted)
		values := c.Curve.Scalars(in[first:])
		defer clear(values)
		point, err := commit(index, values)
		if err != nil {
			return err
		}
		copy(commitments[index*len(point):], point)
		digest := c.digest(options, constraint.SerializeCommitment(c.Curve.Marshal(point), in[1:first], curves.ScalarBytes))
		out[0].SetBytes(digest[:min(len(digest), curves.ScalarBytes)]).Mod(out[0], modulus)
		return nil
	}
}

// turns has a *sync.Mutex for each live circuit that needs one.
var turns sync.Map

// turn is the lock for solving a circuit with lookup tables, in which gnark keeps one solution's
// values. Other circuits have none.
func (c *Circuit) turn() *sync.Mutex {
	hasState := func(blueprint constraint.Blueprint) bool {
		_, ok := blueprint.(interface{ Reset() })
		return ok
	}
	if !slices.ContainsFunc(c.system.Blueprints, hasState) {
		return nil
	}
	key := weak.Make(c.system)
	turn, existed := turns.LoadOrStore(key, new(sync.Mutex))
	if !existed {
		runtime.AddCleanup(c.system, turns.Delete, any(key))
	}
	return turn.(*sync.Mutex)
}
