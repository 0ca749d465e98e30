package groth16

import (
	"crypto/sha256"
	"reflect"
	"runtime"
	"sync"
	"weak"

	"proofmill/internal/curves"
	"proofmill/internal/native"
)

// identity names a proving key without keeping it alive.
type identity = weak.Pointer[byte]

// keptKey is a key that Prove has put on the devices.
type keptKey struct {
	of identity
	// Of the verifying key, which tells when another key has been read into the same memory.
	digest [sha256.Size]byte
	load   sync.Once
	key    *native.Key
	err    error

	// The rest is under the lock of kept. Being listed there counts as a use.
	users     int
	hasProved bool
	cleanup   runtime.Cleanup
}

var kept = struct {
	sync.Mutex
	keys map[identity]*keptKey
}{keys: map[identity]*keptKey{}}

func address(pk ProvingKey) *byte {
	if held := reflect.ValueOf(pk); held.Kind() == reflect.Pointer {
		return (*byte)(held.UnsafePointer())
	}
	return nil
}

// Release takes pk off the devices once the calls to Prove that are using it return. A later call
// puts it back.
func Release(pk ProvingKey) {
	if !curves.IsNil(pk) {
		forget(weak.Make(address(pk)), func(*keptKey) bool { return true })
	}
}

// keep finds pk on the devices or puts it there. The caller must leave the result.
func keep(prover *Prover, pk ProvingKey) (*keptKey, error) {
	if err := prover.checkProvingKey(pk); err != nil {
		return nil, err
	}
	entry, replaced, err := enter(pk, prover.vk)
	if err != nil {
		return nil, err
	}
	if replaced != nil {
		replaced.leave()
	}
	entry.load.Do(func() { entry.key, entry.err = prover.load(pk) })
	if entry.err != nil {
		entry.report(entry.err)
		entry.leave()
		return nil, entry.err
	}
	return entry, nil
}

func enter(pk ProvingKey, vk VerifyingKey) (entry, replaced *keptKey, err error) {
	// gnark may write to vk the first time that it is serialised, so that too is under the lock.
	kept.Lock()
	defer kept.Unlock()
	hash := sha256.New()
	if _, err := vk.WriteRawTo(hash); err != nil {
		return nil, nil, err
	}
	of, digest := weak.Make(address(pk)), [sha256.Size]byte(hash.Sum(nil))
	if entry = kept.keys[of]; entry == nil || entry.digest != digest {
		if replaced = entry; replaced != nil {
			replaced.cleanup.Stop()
		}
		entry = &keptKey{of: of, digest: digest, users: 1}
		entry.cleanup = runtime.AddCleanup(address(pk), forgetCollected, of)
		kept.keys[of] = entry
	}
	entry.users++
	return entry, replaced, nil
}

func forgetCollected(of identity) {
	// Freeing a card's memory takes too long for the runtime's own goroutine.
	go forget(of, func(*keptKey) bool { return true })
}

func forget(of identity, is func(*keptKey) bool) {
	kept.Lock()
	entry := kept.keys[of]
	found := entry != nil && is(entry)
	if found {
		delete(kept.keys, of)
		entry.cleanup.Stop()
	}
	kept.Unlock()
	if found {
		entry.leave()
	}
}

// report notes how a proof ended. A key that has only failed may have been loaded with the matrices of
// another circuit, so it is not kept.
func (k *keptKey) report(err error) {
	forget(k.of, func(listed *keptKey) bool {
		k.hasProved = k.hasProved || err == nil
		return listed == k && !k.hasProved
	})
}

func (k *keptKey) leave() {
	kept.Lock()
	k.users--
	isLast := k.users == 0
	kept.Unlock()
	if isLast && k.key != nil {
		k.key.Close()
	}
}
