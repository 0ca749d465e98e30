module proofmill

go 1.25.7

require github.com/consensys/gnark v0.16.0
