package groth16

import "weak"

// KeptFor gives what Prove keeps for pk.
func KeptFor(pk ProvingKey) any {
	kept.Lock()
	defer kept.Unlock()
	return kept.keys[weak.Make(address(pk))]
}

// IsFreed says whether that has left its devices.
func IsFreed(entry any) bool {
	_, err := entry.(*keptKey).key.Devices()
	return err == ErrClosed
}
