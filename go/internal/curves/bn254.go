package curves

import (
	"github.com/consensys/gnark-crypto/ecc"
	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/hash_to_field"
	"github.com/consensys/gnark/backend/groth16"
	typed "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"
)

var onBN254 = Curve{
	ID:         ecc.BN254,
	PointBytes: curve.SizeOfG1AffineUncompressed,
	NewHash:    hash_to_field.New,
	IsVector:   is[fr.Vector],
	Scalars:    scalars[fr.Element],
	Marshal:    marshal[curve.G1Affine],
	Solution: func(solution any) [4][]byte {
		s := solution.(*cs.R1CSSolution)
		return [4][]byte{memory(s.W), memory(s.A), memory(s.B), memory(s.C)}
	},
	Commit: func(pk groth16.ProvingKey, index int, values []byte) ([]byte, error) {
		if key, _ := pk.(*typed.ProvingKey); key != nil {
			return commit[fr.Element, curve.G1Affine](key.CommitmentKeys, index, values)
		}
		return nil, otherKey(pk, ecc.BN254)
	},
	Trim: func(pk groth16.ProvingKey) (groth16.ProvingKey, error) {
		if key, _ := pk.(*typed.ProvingKey); key != nil {
			return &typed.ProvingKey{Domain: *fft.NewDomain(1), CommitmentKeys: key.CommitmentKeys}, nil
		}
		return nil, otherKey(pk, ecc.BN254)
	},
	unpack: func(ccs constraint.ConstraintSystem) (*constraint.System, []byte) {
		if system, ok := ccs.(*cs.R1CS); ok {
			return &system.System, memory(system.Coefficients)
		}
		return nil, nil
	},
}
