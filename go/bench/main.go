// Bench times proofmill beside gnark on BN254, with the solver apart. gnark verifies every proof.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	gnark "github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/logger"
	"github.com/rs/zerolog"

	"proofmill/groth16"
	. "proofmill/internal/examples"
	"proofmill/internal/examples/emulated"
	"proofmill/remote"
)

var (
	logSize   = flag.Int("log-size", 20, "the dense circuit has 2^`N` rows")
	recursive = flag.Int("recursive", 0, "take the circuit that verifies `N` proofs instead")
	runs      = flag.Int("runs", 5, "proofs to time with each prover, after two that warm it")
	folder    = flag.String("load", "", "also write the key to this `folder`, and time loading it")
	ofPlonk   = flag.Bool("plonk", false, "time gnark's PLONK instead, alone")
	pause     = flag.Bool("pause", false, "after the setup, wait for the end of standard input")
)

// stages collects the milliseconds that gnark's log gives for the solver and for the rest.
type stages struct {
	sync.Mutex
	took map[string][]float64
}

func (s *stages) Write(line []byte) (int, error) {
	var event struct {
		Message string
		Took    float64
	}
	Check(json.Unmarshal(line, &event))
	s.Lock()
	defer s.Unlock()
	s.took[event.Message] = append(s.took[event.Message], event.Took)
	return len(line), nil
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(work func()) float64 {
	runtime.GC()
	start := time.Now()
	work()
	return time.Since(start).Seconds() * 1e3
}

func measure(name string, s Setup, full witness.Witness, prove func() (groth16.Proof, error)) {
	first := milliseconds(func() { Must(prove()) })
	second := milliseconds(func() { Must(prove()) })
	log := &stages{took: map[string][]float64{}}
	logger.Set(zerolog.New(log))
	defer logger.Disable()
	var whole []float64
	for range *runs {
		var proof groth16.Proof
		whole = append(whole, milliseconds(func() { proof = Must(prove()) }))
		Check(gnark.Verify(proof, s.VK, Must(full.Public())))
	}
	rest := log.took["prover done"]
	fmt.Printf("%-9s first %.0f ms, second %.0f; whole %.1f, solver %.1f, after the solver %.1f (%.1f to %.1f)\n", name, first, second,
		median(whole), median(log.took["constraint system solver done"]), median(rest), slices.Min(rest), slices.Max(rest))
}

func save(name string, write func(io.Writer) error) string {
	path := filepath.Join(*folder, name)
	file := Must(os.Create(path))
	out := bufio.NewWriterSize(file, 1<<20)
	Check(write(out))
	Check(out.Flush())
	Check(file.Close())
	return path
}

// measureLoading leaves the files that `proofmill gnark prove` takes.
func measureLoading(s Setup, full witness.Witness) {
	path := save("circuit.pk", func(w io.Writer) error { _, err := s.PK.WriteTo(w); return err })
	save("circuit.matrices", func(w io.Writer) error { return remote.WriteMatrices(w, s.CCS, s.VK) })
	save("witness.solved", func(w io.Writer) error { return remote.WriteSolved(w, s.CCS, s.PK, full) })
	for range 3 {
		var prover *groth16.Prover
		open := milliseconds(func() { prover = Must(groth16.OpenProver(s.CCS, path, s.VK)) })
		fmt.Printf("OpenProver %.0f ms, and its first proof %.0f\n", open, milliseconds(func() { Must(prover.Prove(full)) }))
		Check(prover.Close())
	}
	read := func(name string, method func(groth16.ProvingKey, io.Reader) (int64, error)) {
		file := Must(os.Open(path))
		defer file.Close()
		fmt.Printf("gnark's %s %.0f ms\n", name, milliseconds(func() {
			Must(method(gnark.NewProvingKey(s.Curve), bufio.NewReaderSize(file, 1<<20)))
		}))
	}
	read("UnsafeReadFrom", groth16.ProvingKey.UnsafeReadFrom)
	read("ReadFrom", groth16.ProvingKey.ReadFrom)
}

func main() {
	flag.Parse()
	logger.Disable()
	if *ofPlonk {
		measurePlonk()
		return
	}
	var circuit, assignment frontend.Circuit
	if *recursive > 0 {
		circuit, assignment = emulated.NewRecursive(*recursive)
	} else {
		circuit, assignment = NewDense(*logSize), NewDense(*logSize)
	}
	var s Setup
	setup := milliseconds(func() { s = NewQuickSetup(circuit) })
	full := s.Witness(assignment)
	internal, secret, public := s.CCS.GetNbVariables()
	fmt.Printf("%d constraints, %d wires, set up in %.0f s\n", s.CCS.GetNbConstraints(), internal+secret+public, setup/1e3)
	if *pause {
		Must(io.Copy(io.Discard, os.Stdin))
	}

	measure("proofmill", s, full, func() (groth16.Proof, error) {
		return groth16.Prove(s.CCS, s.PK, full, groth16.WithVerifyingKey(s.VK))
	})
	groth16.Release(s.PK)
	prover := Must(groth16.NewProver(s.CCS, s.PK, s.VK))
	Must(prover.Prove(full))
	Must(prover.Prove(full))
	series := milliseconds(func() {
		for _, err := range prover.ProveAll(slices.Values(slices.Repeat([]witness.Witness{full}, *runs))) {
			Check(err)
		}
	})
	fmt.Printf("ProveAll %.1f ms each, on %s\n", series/float64(*runs), Must(prover.Devices()))
	Check(prover.Close())
	measure("gnark", s, full, func() (groth16.Proof, error) { return gnark.Prove(s.CCS, s.PK, full) })
	if *folder != "" {
		measureLoading(s, full)
	}
}
