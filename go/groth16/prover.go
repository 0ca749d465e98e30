package groth16

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/logger"

	"proofmill/internal/circuit"
	"proofmill/internal/native"
)

// ErrClosed is the error of a Prover after Close.
var ErrClosed = native.ErrClosed

// Prover is a circuit whose key is on the devices. Any number of goroutines may use it at once.
type Prover struct {
	circuit *circuit.Circuit
	vk      VerifyingKey
	key     *native.Key
}

// NewProver puts pk on the devices, and needs it no longer.
func NewProver(ccs constraint.ConstraintSystem, pk ProvingKey, vk VerifyingKey) (*Prover, error) {
	prover, err := describe(ccs, vk)
	if err != nil {
		return nil, err
	}
	if err := prover.checkProvingKey(pk); err != nil {
		return nil, err
	}
	if prover.key, err = prover.load(pk); err != nil {
		return nil, err
	}
	return prover, nil
}

// OpenProver is NewProver for the file that a proving key's WriteTo, WriteRawTo or WriteDump wrote.
// It is far quicker than reading that with gnark, since a card decompresses the points.
func OpenProver(ccs constraint.ConstraintSystem, path string, vk VerifyingKey) (*Prover, error) {
	prover, err := describe(ccs, vk)
	if err != nil {
		return nil, err
	}
	matrices, err := prover.matrices()
	if err != nil {
		return nil, err
	}
	if prover.key, err = native.Open(path, matrices); err != nil {
		return nil, err
	}
	return prover, nil
}

// describe makes a Prover that has no key yet.
func describe(ccs constraint.ConstraintSystem, vk VerifyingKey) (*Prover, error) {
	compiled, err := circuit.Of(ccs)
	if err != nil {
		return nil, err
	}
	return &Prover{circuit: compiled, vk: vk}, compiled.CheckVerifyingKey(vk)
}

func (p *Prover) checkProvingKey(pk ProvingKey) error {
	if address(pk) == nil || pk.CurveID() != p.circuit.Curve.ID {
		return fmt.Errorf("proofmill: the proving key (%T) is nil, or not on the circuit's curve %s", pk, p.circuit.Curve.ID)
	}
	return nil
}

// matrices names no hash, since each call may have its own and gnark's verifier checks it.
func (p *Prover) matrices() ([]byte, error) {
	return p.circuit.Matrices(p.vk, circuit.OwnHash)
}

func (p *Prover) load(pk ProvingKey) (*native.Key, error) {
	matrices, err := p.matrices()
	if err != nil {
		return nil, err
	}
	dump, err := gather(pk.WriteDump)
	if err != nil {
		return nil, err
	}
	return native.Load(dump, matrices)
}

type byteCount int

func (n *byteCount) Write(bytes []byte) (int, error) {
	*n += byteCount(len(bytes))
	return len(bytes), nil
}

// gather measures what write gives before it keeps that, since growing a buffer of gigabytes would
// take twice the memory.
func gather(write func(io.Writer) error) ([]byte, error) {
	var length byteCount
	if err := write(&length); err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, length))
	err := write(buffer)
	return buffer.Bytes(), err
}

// Prove makes a proof and verifies it. It takes gnark's options.
func (p *Prover) Prove(fullWitness witness.Witness, opts ...backend.ProverOption) (Proof, error) {
	options, err := circuit.ParseOptions(opts)
	if err != nil {
		return nil, err
	}
	solution, err := p.solve(fullWitness, options)
	if err != nil {
		return nil, err
	}
	return p.finish(solution, options)
}

// ProveAll gives a proof or an error for each witness, in order. It solves each witness while the one
// before it is proved, so it takes one witness ahead.
func (p *Prover) ProveAll(witnesses iter.Seq[witness.Witness], opts ...backend.ProverOption) iter.Seq2[Proof, error] {
	type outcome struct {
		proof Proof
		err   error
	}
	return func(yield func(Proof, error) bool) {
		options, badOptions := circuit.ParseOptions(opts)
		var previous chan outcome
		deliver := func() bool {
			done := <-previous
			return yield(done.proof, done.err)
		}
		for full := range witnesses {
			next := make(chan outcome, 1)
			if badOptions != nil {
				next <- outcome{nil, badOptions}
			} else if solution, err := p.solve(full, options); err != nil {
				next <- outcome{nil, err}
			} else {
				go func() {
					proof, err := p.finish(solution, options)
					next <- outcome{proof, err}
				}()
			}
			if previous != nil && !deliver() {
				<-next
				return
			}
			previous = next
		}
		if previous != nil {
			deliver()
		}
	}
}

// solved is a witness that is ready for its proof.
type solved struct {
	*circuit.Solution
	// A copy, since the caller of ProveAll may reuse a witness once it has been taken.
	public witness.Witness
}

func (p *Prover) solve(full witness.Witness, options circuit.Options) (solved, error) {
	solution, err := p.circuit.Solve(full, options, p.key.Commit)
	if err != nil {
		return solved{}, err
	}
	public, err := full.Public()
	return solved{solution, public}, err
}

func (p *Prover) finish(s solved, options circuit.Options) (Proof, error) {
	start := time.Now()
	raw, err := p.key.Prove(s.Wires, s.Commitments)
	go s.Clear()
	if err != nil {
		return nil, err
	}
	proof, err := p.circuit.Verify(raw, p.vk, s.public, options)
	if err != nil {
		return nil, err
	}
	log := logger.Logger()
	log.Debug().Str("acceleration", "proofmill").Int("nbConstraints", p.circuit.Constraints()).
		Dur("took", time.Since(start)).Msg("prover done")
	return proof, nil
}

// Devices describes those that proofs now run on.
func (p *Prover) Devices() (string, error) {
	return p.key.Devices()
}

// Close takes the key off the devices, and clears their memory of witnesses. A proof that is on them
// finishes first, and any other call gets ErrClosed.
func (p *Prover) Close() error {
	p.key.Close()
	return nil
}
