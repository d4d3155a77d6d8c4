package count

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// mix spreads the bits of two numbers over one.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a*0x9E3779B97F4A7C15^b, 0xD6E8FEB86659FD93)
	return high ^ low
}

// TraceHash places a request in a random but repeatable order. Loggers and
// tracers write the same id in either letter case, and pad a 64-bit one to 128,
// so neither changes the hash of an id of 16 characters or more.
func TraceHash[S string | []byte](id S) uint64 { return traceHash([]byte(id)) }

func traceHash(id []byte) uint64 {
	const zeros = 0x3030303030303030
	le, hash := binary.LittleEndian, uint64(len(id))
	if len(id) == 32 {
		if le.Uint64(id) != zeros || le.Uint64(id[8:]) != zeros {
			return mix(hashBlock(hashBlock(hash, id), id[16:]), 1)
		}
		id, hash = id[16:], 16
	}
	if len(id) < 16 {
		for _, c := range id {
			hash = mix(hash, uint64(c))
		}
		return mix(hash, 1)
	}
	for at := 0; at < len(id); at += 16 {
		hash = hashBlock(hash, id[min(at, len(id)-16):])
	}
	return mix(hash, 1)
}

// hashBlock adds sixteen bytes to a hash, in either letter case.
func hashBlock(hash uint64, block []byte) uint64 {
	second, first := binary.LittleEndian.Uint64(block[8:16])|ascii.CaseBits, binary.LittleEndian.Uint64(block)|ascii.CaseBits
	high, low := bits.Mul64(first^0x9E3779B97F4A7C15, second^0xD6E8FEB86659FD93^hash)
	return high ^ low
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
