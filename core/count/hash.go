package count

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// caseBits is set in each of eight lower-case letters.
const caseBits = 0x2020202020202020

// mix spreads the bits of two numbers over one.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a*0x9E3779B97F4A7C15^b, 0xD6E8FEB86659FD93)
	return high ^ low
}

// TraceHash places a request in a random but repeatable order. Loggers and
// tracers write the same id in either letter case, and pad a 64-bit one to 128,
// so neither changes the hash of an id of 16 characters or more.
func TraceHash[S string | []byte](id S) uint64 {
	const padding = "0000000000000000"
	if len(id) == 32 && string(id[:16]) == padding {
		id = id[16:]
	}
	hash := uint64(len(id))
	if len(id) < 16 {
		for i := range len(id) {
			hash = mix(hash, uint64(id[i]))
		}
		return mix(hash, 1)
	}
	for at := 0; at < len(id); at += 16 {
		var block [16]byte
		copy(block[:], id[min(at, len(id)-16):][:16])
		first, second := binary.LittleEndian.Uint64(block[:])|caseBits, binary.LittleEndian.Uint64(block[8:])|caseBits
		high, low := bits.Mul64(first^0x9E3779B97F4A7C15, second^0xD6E8FEB86659FD93^hash)
		hash = high ^ low
	}
	return mix(hash, 1)
}

// eventHash places an event in a random but repeatable order. Keeping the events
// with the least hashes makes a sample even in whatever order they come. The hash
// is of the event itself, so line endings and blank lines do not change it. A
// long trace id or a time finer than seconds spares reading the whole line.
func eventHash(r *parse.Record) uint32 {
	key := uint64(len(r.Raw))
	switch {
	case len(r.Trace) >= 16:
		key += hashEnds(r.Trace)
	case r.Time != logs.NoTime && r.Time%1e9 != 0 && len(r.Raw) >= 8:
		key += hashEnds(r.Raw)
	default:
		key += uint64(crc32.ChecksumIEEE(r.Raw))<<32 | uint64(crc32.ChecksumIEEE(r.Message))
	}
	return uint32(mix(key, uint64(r.Time)) >> 32)
}

func hashEnds(text []byte) uint64 {
	return mix(binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[len(text)-8:]))
}
