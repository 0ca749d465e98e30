// Package examples has the circuits of the tests and the benchmark.
package examples

import (
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/std/lookup/logderivlookup"
	"github.com/consensys/gnark/std/rangecheck"
)

// Curves are those that proofmill takes.
var Curves = []ecc.ID{ecc.BN254, ecc.BLS12_381, ecc.BLS12_377}

// Must panics on an error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Setup is a circuit with gnark's keys for it.
type Setup struct {
	Curve ecc.ID
	CCS   constraint.ConstraintSystem
	PK    groth16.ProvingKey
	VK    groth16.VerifyingKey
}

// Compile has gnark compile a circuit for Groth16.
func Compile(curve ecc.ID, circuit frontend.Circuit) constraint.ConstraintSystem {
	return Must(frontend.Compile(curve.ScalarField(), r1cs.NewBuilder, circuit))
}

// NewSetup compiles a circuit, and runs gnark's setup.
func NewSetup(curve ecc.ID, circuit frontend.Circuit) Setup {
	ccs := Compile(curve, circuit)
	pk, vk, err := groth16.Setup(ccs)
	Check(err)
	return Setup{curve, ccs, pk, vk}
}

// Witness converts an assignment.
func (s Setup) Witness(assignment frontend.Circuit) witness.Witness {
	return Must(frontend.NewWitness(assignment, s.Curve.ScalarField()))
}

// Cube is x³ + x + 5 = y, with no commitment.
type Cube struct {
	X frontend.Variable
	Y frontend.Variable `gnark:",public"`
}

// NewCube satisfies it.
func NewCube(x int) *Cube {
	return &Cube{x, x*x*x + x + 5}
}

// Define implements frontend.Circuit.
func (c *Cube) Define(api frontend.API) error {
	api.AssertIsEqual(c.Y, api.Add(api.Mul(c.X, c.X, c.X), c.X, 5))
	return nil
}

// Committed has three commitments. The first hashes a public wire, the second hashes the first, and
// gnark makes the last for a range check and a lookup in a secret table.
type Committed struct {
	Table [40]frontend.Variable
	Index frontend.Variable
	Found frontend.Variable `gnark:",public"`
	Salt  frontend.Variable `gnark:",public"`
}

// NewCommitted satisfies it, with other values for each seed.
func NewCommitted(seed int) *Committed {
	c := &Committed{Index: seed % 40, Salt: -seed}
	for i := range c.Table {
		c.Table[i] = 1000*seed + i*i
	}
	c.Found = c.Table[seed%40]
	return c
}

// Define implements frontend.Circuit.
func (c *Committed) Define(api frontend.API) error {
	committer := api.(frontend.Committer)
	first, err := committer.Commit(c.Salt, api.Mul(c.Index, c.Index))
	if err != nil {
		return err
	}
	second, err := committer.Commit(first, c.Found, api.Mul(first, c.Index))
	if err != nil {
		return err
	}
	api.AssertIsDifferent(api.Add(second, c.Salt), first)
	table, ranges := logderivlookup.New(api), rangecheck.New(api)
	for _, entry := range c.Table {
		table.Insert(entry)
		ranges.Check(entry, 32)
	}
	api.AssertIsEqual(table.Lookup(c.Index)[0], c.Found)
	return nil
}

// Dense has the shape of the synthetic circuit of `proofmill bench groth16`: 64 layers of full-width
// wires that fill the domain, each of them in A and in B. It commits to one layer in eight.
type Dense struct {
	First []frontend.Variable
	Seed  frontend.Variable `gnark:",public"`
}

// NewDense satisfies the one of 2^logSize rows, for a logSize of at least 9.
func NewDense(logSize int) *Dense {
	c := &Dense{First: make([]frontend.Variable, 1<<logSize/64), Seed: 3}
	for i := range c.First {
		c.First[i] = wide(i)
	}
	return c
}

func wide(i int) *big.Int {
	return new(big.Int).Exp(big.NewInt(int64(i+2)), big.NewInt(65537), ecc.BLS12_377.ScalarField())
}

// Define implements frontend.Circuit.
func (c *Dense) Define(api frontend.API) error {
	var constants [256]*big.Int
	for i := range constants {
		constants[i] = wide(i)
	}
	width := len(c.First)
	wires := append(make([]frontend.Variable, 0, 64*width), c.First...)
	var committed []frontend.Variable
	for layer := 1; layer < 64; layer++ {
		for range width {
			row := len(wires)
			above, scattered := wires[row-width], wires[row*0x9e3779b1%(layer*width)]
			wires = append(wires, api.Mul(api.Add(above, api.Mul(constants[row%256], scattered)), above))
		}
		if layer%8 == 1 {
			committed = append(committed, wires[layer*width:]...)
		}
	}
	for _, wire := range wires[63*width+4:] {
		api.AssertIsEqual(wire, wire)
	}
	challenge, err := api.(frontend.Committer).Commit(committed...)
	if err != nil {
		return err
	}
	api.AssertIsDifferent(challenge, c.Seed)
	return nil
}
