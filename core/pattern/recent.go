package pattern

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
)

// recent remembers messages that a miner has seen, with their values. Most messages
// repeat an earlier one but for the digits of their numbers and ids. Such a message
// can teach the miner nothing, and comparing the two costs a fraction of a scan.
type recent[T any] struct {
	places []recentPlace[T]
	// bytes counts what was ever kept in the places.
	bytes int
	// nowhere is the place for messages that are not kept. It stays empty.
	nowhere recentPlace[T]
	fetched uint64
}

// recentPlace holds a list of up to recentWays messages that have one hash, the newest first.
type recentPlace[T any] struct {
	first  *recentLine[T]
	misses uint8
}

type recentLine[T any] struct {
	value *T
	text  []byte
	// words covers the loose bytes of the text, in order.
	words  []looseWord
	checks []valueCheck
	next   *recentLine[T]
	// A short message needs no memory elsewhere.
	firstWords [2]looseWord
	firstText  [72]byte
}

// looseWord is the eight bytes from an offset on. kinds has anyDigit or anyHex for each loose one.
type looseWord struct {
	at    int
	kinds uint64
}

// valueCheck is a condition on message[start:end] that its bytes cannot state one by one.
type valueCheck struct {
	start, end int32
	// example is the miner's, which the value must not replace. Without one, it is an id that must stay mixed.
	example *string
}

// forget drops all messages, as it must once values have moved.
func (r *recent[T]) forget() {
	if r.bytes > 0 {
		clear(r.places)
		r.bytes = 0
	}
}

// placeFor gives the one place in which a message like this is kept if it is.
func (r *recent[T]) placeFor(message []byte) *recentPlace[T] {
	if len(message) < 8 || len(message) > longestRecent {
		return &r.nowhere
	}
	if r.places == nil {
		r.places = make([]recentPlace[T], recentPlaces)
		clear(r.places) // a new page that is read before it is written faults twice, and the second time stops every core
	}
	hash := withFixed(uint64(len(message)), binary.LittleEndian.Uint64(message[len(message)-8:]))
	for rest := message[:min(len(message), hashedBytes)]; len(rest) > 8; rest = rest[8:] {
		hash = withFixed(hash, binary.LittleEndian.Uint64(rest))
	}
	return &r.places[(hash^hash>>32)*0xD6E8FEB86659FD93>>40%recentPlaces]
}

// withFixed adds eight bytes to a hash, but for the digits and the letters up to o,
// which two bits tell from the rest. They are all that may be loose, and a few more.
func withFixed(hash, word uint64) uint64 {
	return bits.RotateLeft64(hash, 13)*9 + (word | (word>>4^word>>6)&ascii.Ones*0xFF)
}

// fetch brings places into the processor's cache. Go has no instruction for that, so it reads them.
func (r *recent[T]) fetch(places []*recentPlace[T]) {
	var sum uint64
	for _, p := range places {
		if l := p.first; l != nil {
			sum += uint64(len(l.text)) + l.firstWords[0].kinds + uint64(l.firstText[32])
		}
	}
	r.fetched = sum
}

// find gives the value for a message, or nil.
func (p *recentPlace[T]) find(message []byte) *T {
	for l := p.first; l != nil; l = l.next {
		if l.holds(message) {
			return l.value
		}
	}
	return nil
}

// holds reports whether the miner would do with a message just what it did with the one that is kept.
func (l *recentLine[T]) holds(message []byte) bool {
	text, from := l.text, 0
	if len(text) != len(message) {
		return false
	}
	for _, w := range l.words {
		word := binary.LittleEndian.Uint64(message[w.at:])
		loose := (w.kinds>>7 | w.kinds>>6) & ascii.Ones * 0xFF
		if (word^binary.LittleEndian.Uint64(text[w.at:]))&^loose|w.kinds&^kindsOf(word) != 0 || from < w.at && !bytes.Equal(message[from:w.at], text[from:w.at]) {
			return false
		}
		from = w.at + 8
	}
	return bytes.Equal(message[from:], text[from:]) && passes(message, l.checks)
}

func passes(message []byte, checks []valueCheck) bool {
	for _, c := range checks {
		if text := message[c.start:c.end]; c.example == nil && !isMixed(text) || c.example != nil && string(text) < *c.example {
			return false
		}
	}
	return true
}

// keep remembers a message that was not found, and then scanned. It does so for a few
// of a place's misses only, so that messages which never repeat cost little more.
func (r *recent[T]) keep(p *recentPlace[T], message []byte, s *scanner, examples []string, value *T) {
	if p.misses++; p == &r.nowhere || bits.OnesCount8(p.misses) != 1 {
		return
	}
	if r.bytes > recentBytes {
		r.forget()
	}
	loose := s.loosen(message)
	l := &recentLine[T]{value: value, checks: slices.Clone(loose.ids), next: p.first}
	l.text, l.words = append(l.firstText[:0], message...), l.firstWords[:0]
	for at := 0; at < len(message); at++ {
		if loose.kinds[at] != 0 {
			at = min(at, len(message)-8)
			l.words = append(l.words, looseWord{at, binary.LittleEndian.Uint64(loose.kinds[at:])})
			at += 7
		}
	}
	for _, i := range loose.values {
		if end := loose.offset + s.values[i].end; examples[i] != "" {
			l.checks = append(l.checks, valueCheck{end - int32(len(s.example(s.values[i]))), end, &examples[i]})
		}
	}
	p.first, r.bytes = l, r.bytes+len(message)+16*(12+cap(l.words)+cap(l.checks))
	for ways := 1; l != nil; ways, l = ways+1, l.next {
		if ways == recentWays {
			l.next = nil
		}
	}
}
