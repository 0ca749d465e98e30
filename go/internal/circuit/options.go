package circuit

import (
	"errors"
	"hash"
	"sync"

	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
)

// Options are those of gnark's that Groth16 uses, and ours.
type Options struct {
	VerifyingKey groth16.VerifyingKey
	solver       []solver.Option
	// Of the commitments, or nil for gnark's default.
	hash hash.Hash
}

// carrier brings a verifying key through gnark's options, which have no place for one. It wraps the
// hash that it stands in for, so gnark's own provers are not affected.
type carrier struct {
	hash.Hash
	key groth16.VerifyingKey
}

// WithVerifyingKey makes the option that ParseOptions knows.
func WithVerifyingKey(vk groth16.VerifyingKey) backend.ProverOption {
	return func(config *backend.ProverConfig) error {
		config.KZGFoldingHash = carrier{config.KZGFoldingHash, vk}
		return nil
	}
}

// ParseOptions applies opts in order.
func ParseOptions(opts []backend.ProverOption) (Options, error) {
	var options Options
	config, err := backend.NewProverConfig()
	if err != nil {
		return options, err
	}
	for _, apply := range opts {
		if apply == nil {
			return options, errors.New("proofmill: an option is nil")
		}
		if err := apply(&config); err != nil {
			return options, err
		}
		if found, ok := config.KZGFoldingHash.(carrier); ok {
			options.VerifyingKey = found.key
		}
	}
	options.solver, options.hash = config.SolverOpts, config.HashToFieldFn
	return options, nil
}

// digest hashes a commitment's message.
func (c *Circuit) digest(options Options, message []byte) []byte {
	if options.hash == nil {
		return sum(c.Curve.NewHash([]byte(constraint.CommitmentDst)), message)
	}
	return (&sharedHash{options.hash, message}).Sum(nil)
}

func sum(function hash.Hash, message []byte) []byte {
	function.Reset()
	defer function.Reset()
	function.Write(message)
	return function.Sum(nil)
}

// hashing guards every user's hash. An option holds one state, and goroutines share options.
var hashing sync.Mutex

// sharedHash is one goroutine's view of a user's hash.
type sharedHash struct {
	hash.Hash
	message []byte
}

func (h *sharedHash) Write(bytes []byte) (int, error) {
	h.message = append(h.message, bytes...)
	return len(bytes), nil
}

func (h *sharedHash) Sum(prefix []byte) []byte {
	hashing.Lock()
	defer hashing.Unlock()
	return append(prefix, sum(h.Hash, h.message)...)
}

func (h *sharedHash) Size() int {
	hashing.Lock()
	defer hashing.Unlock()
	return h.Hash.Size()
}

func (h *sharedHash) Reset() {
	h.message = nil
}
