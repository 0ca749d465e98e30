package examples

import (
	"math/big"
	"math/bits"
	"runtime"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/pedersen"
	"github.com/consensys/gnark-crypto/ecc/bn254/kzg"
	groth16 "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/frontend"
)

// NewQuickSetup is NewSetup on BN254 for large circuits. gnark's setup doubles 254 times for each point,
// which takes many minutes for millions of them, and this one adds 16 entries of a table. gnark proves and
// verifies with its keys as with its own.
func NewQuickSetup(circuit frontend.Circuit) Setup {
	ccs := Compile(ecc.BN254, circuit).(*cs.R1CS)
	random := func() (secret fr.Element) { Must(secret.SetRandom()); return }
	tau, alpha, beta, gamma, delta := random(), random(), random(), random(), random()
	pk, vk := &groth16.ProvingKey{Domain: *fft.NewDomain(uint64(ccs.GetNbConstraints()))}, &groth16.VerifyingKey{}
	powers := make([]fr.Element, pk.Domain.Cardinality)
	fft.BuildExpTable(tau, powers)

	vanishing := product(powers[len(powers)-1], tau)
	vanishing.Sub(&vanishing, &powers[0]).Div(&vanishing, &delta)
	z := make([]fr.Element, len(powers)-1)
	for i := range z {
		z[i] = product(powers[reverse(i, len(powers))], vanishing)
	}
	pk.G1.Z = inG1(z...)

	// This leaves the Lagrange basis at τ, in bit-reversed order.
	pk.Domain.FFTInverse(powers, fft.DIF)
	sides := atTau(ccs, func(row int) fr.Element { return powers[reverse(row, len(powers))] })
	var a, b []fr.Element
	a, pk.InfinityA, pk.NbInfinityA = withoutZeros(sides[0])
	b, pk.InfinityB, pk.NbInfinityB = withoutZeros(sides[1])
	pk.G1.A, pk.G1.B, pk.G2.B = inG1(a...), inG1(b...), inG2(b...)

	isTaken := make([]bool, len(sides[0]))
	take := func(wires []int, divisor fr.Element) (scalars []fr.Element) {
		divisor.Inverse(&divisor)
		for _, wire := range wires {
			sum, other := product(beta, sides[0][wire]), product(alpha, sides[1][wire])
			sum.Add(&sum, &other).Add(&sum, &sides[2][wire])
			scalars, isTaken[wire] = append(scalars, product(sum, divisor)), true
		}
		return scalars
	}
	untaken := func(end int) (wires []int) {
		for wire := range end {
			if !isTaken[wire] {
				wires = append(wires, wire)
			}
		}
		return wires
	}
	commitments, public := ccs.CommitmentInfo.(constraint.Groth16Commitments), ccs.GetNbPublicVariables()
	challenges, g := commitments.CommitmentIndexes(), random()
	vk.G1.K = inG1(take(append(untaken(public), challenges...), gamma)...)
	vk.PublicAndCommitmentCommitted = commitments.GetPublicAndCommitmentCommitted(challenges, public)
	for _, commitment := range commitments {
		wires, sigma := commitment.PrivateCommitted, random()
		var over, minus fr.Element
		basis, shifted := take(wires, gamma), take(wires, *over.Div(&gamma, &sigma))
		pk.CommitmentKeys = append(pk.CommitmentKeys, pedersen.ProvingKey{Basis: inG1(basis...), BasisExpSigma: inG1(shifted...)})
		pair := inG2(g, product(g, *minus.Neg(&sigma)))
		vk.CommitmentKeys = append(vk.CommitmentKeys, pedersen.VerifyingKey{G: pair[0], GSigmaNeg: pair[1]})
	}
	pk.G1.K = inG1(take(untaken(len(isTaken)), delta)...)

	first, second := inG1(alpha, beta, delta), inG2(beta, delta, gamma)
	pk.G1.Alpha, pk.G1.Beta, pk.G1.Delta, pk.G2.Beta, pk.G2.Delta = first[0], first[1], first[2], second[0], second[1]
	vk.G1.Alpha, vk.G1.Beta, vk.G1.Delta = first[0], first[1], first[2]
	vk.G2.Beta, vk.G2.Delta, vk.G2.Gamma = second[0], second[1], second[2]
	Check(vk.Precompute())
	return Setup{ecc.BN254, ccs, pk, vk}
}

// NewQuickPowers gives what gnark's PLONK takes for n rows: powers of a fresh τ, and the Lagrange basis at it.
func NewQuickPowers(n int) (powers, lagrange *kzg.SRS) {
	var tau fr.Element
	scalars := make([]fr.Element, n+3)
	fft.BuildExpTable(*Must(tau.SetRandom()), scalars)
	powers = Must(kzg.NewSRS(2, tau.BigInt(new(big.Int))))
	powers.Pk.G1 = inG1(scalars...)
	fft.NewDomain(uint64(n)).FFTInverse(scalars[:n], fft.DIF)
	basis := make([]fr.Element, n)
	for i := range basis {
		basis[i] = scalars[reverse(i, n)]
	}
	return powers, &kzg.SRS{Pk: kzg.ProvingKey{G1: inG1(basis...)}, Vk: powers.Vk}
}

// reverse reverses the bits of an index below n, which is a power of two.
func reverse(index, n int) int {
	return int(bits.Reverse(uint(index)) >> (bits.UintSize - bits.TrailingZeros(uint(n))))
}

func product(a, b fr.Element) fr.Element {
	return *a.Mul(&a, &b)
}

// atTau gives each wire's polynomial in A, B and C, at τ.
func atTau(ccs *cs.R1CS, lagrange func(row int) fr.Element) (sides [3][]fr.Element) {
	internal, secret, public := ccs.GetNbVariables()
	for k := range sides {
		sides[k] = make([]fr.Element, internal+secret+public)
	}
	rows := ccs.GetR1CIterator()
	for row, next := 0, rows.Next(); next != nil; row, next = row+1, rows.Next() {
		basis := lagrange(row)
		for k, sum := range [3]constraint.LinearExpression{next.L, next.R, next.O} {
			for _, term := range sum {
				value, place := product(ccs.Coefficients[term.CoeffID()], basis), &sides[k][term.WireID()]
				place.Add(place, &value)
			}
		}
	}
	return sides
}

func withoutZeros(all []fr.Element) (kept []fr.Element, isZero []bool, zeros uint64) {
	for _, value := range all {
		if isZero = append(isZero, value.IsZero()); !value.IsZero() {
			kept = append(kept, value)
		}
	}
	return kept, isZero, uint64(len(all) - len(kept))
}

var (
	_, _, g1, g2 = curve.Generators()

	inG1 = multiplier(g1, (*curve.G1Jac).AddMixed, (*curve.G1Affine).FromJacobian)
	inG2 = multiplier(g2, (*curve.G2Jac).AddMixed, (*curve.G2Affine).FromJacobian)
)

// multiplier gives the multiples of a generator, from a table that it builds on first use.
func multiplier[A, J any](generator A, add func(*J, *A) *J, toAffine func(*A, *J) *A) func(...fr.Element) []A {
	const windows, digits = 16, 1 << 16
	tables := sync.OnceValue(func() (tables [windows][]A) {
		for window := range tables {
			var sum J
			tables[window] = make([]A, digits+1)
			for digit := 1; digit <= digits; digit++ {
				toAffine(&tables[window][digit], add(&sum, &generator))
			}
			generator = tables[window][digits]
		}
		return tables
	})
	return func(scalars ...fr.Element) []A {
		table, points, threads := tables(), make([]A, len(scalars)), runtime.GOMAXPROCS(0)
		var group sync.WaitGroup
		for thread := range threads {
			group.Add(1)
			go func() {
				defer group.Done()
				var sum, identity J
				for i := thread * len(points) / threads; i < (thread+1)*len(points)/threads; i++ {
					limbs := scalars[i].Bits()
					sum = identity
					for window := range table {
						add(&sum, &table[window][uint16(limbs[window/4]>>(window%4*16))])
					}
					toAffine(&points[i], &sum)
				}
			}()
		}
		group.Wait()
		return points
	}
}
