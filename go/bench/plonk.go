package main

import (
	"fmt"
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/plonk"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/consensys/gnark/logger"
	"github.com/rs/zerolog"

	. "proofmill/internal/examples"
)

// gates has the shape of the circuit of `proofmill bench plonk`, in layers that gnark can solve in parallel.
type gates struct {
	First []frontend.Variable
	Seed  frontend.Variable `gnark:",public"`
}

func (c *gates) Define(api frontend.API) error {
	width := len(c.First)
	wires := append(make([]frontend.Variable, 0, 33*width), c.First...)
	for row := width; row < 33*width-8; row++ {
		above, scattered := wires[row-width], wires[row*0x9e3779b1%(row/width*width)]
		wires = append(wires, api.Mul(api.Add(above, api.Mul(row, scattered)), above))
	}
	api.AssertIsDifferent(wires[len(wires)-1], c.Seed)
	return nil
}

// measurePlonk times gnark's own PLONK, as the peer of `proofmill bench plonk`.
func measurePlonk() {
	field := ecc.BN254.ScalarField()
	assignment := &gates{First: make([]frontend.Variable, 1<<*logSize/64), Seed: 3}
	ccs := Must(frontend.Compile(field, scs.NewBuilder, &gates{First: make([]frontend.Variable, len(assignment.First))}))
	for i := range assignment.First {
		assignment.First[i] = new(big.Int).Exp(big.NewInt(int64(i+2)), big.NewInt(65537), field)
	}
	powers, lagrange := NewQuickPowers(1 << *logSize)
	pk, vk, err := plonk.Setup(ccs, powers, lagrange)
	Check(err)
	full := Must(frontend.NewWitness(assignment, field))

	Must(plonk.Prove(ccs, pk, full))
	log := &stages{took: map[string][]float64{}}
	logger.Set(zerolog.New(log))
	var whole []float64
	for range *runs {
		var proof plonk.Proof
		whole = append(whole, milliseconds(func() { proof = Must(plonk.Prove(ccs, pk, full)) }))
		Check(plonk.Verify(proof, vk, Must(full.Public())))
	}
	fmt.Printf("gnark's PLONK, %d gates: whole %.0f ms, solver %.0f\n", ccs.GetNbConstraints(),
		median(whole), median(log.took["constraint system solver done"]))
}
