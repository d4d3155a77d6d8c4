package pattern

import (
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/redact"
)

// family holds the shapes that differ only in unfamiliar words. Its own shape
// has a wordMark for each of those.
type family[T any] struct {
	shapes []string
	// collapsed, once set, stands for all of them. It has a slot for each mark.
	collapsed *entry[T]
}

func unfamiliar[S ascii.Text](word S) bool {
	return !isCommon(word) && !isProtected(word) && !redact.MayBeSecretKey(string(word[max(0, len(word)-maxSecretKey):]))
}

func appendFamily(dst, shape []byte) []byte {
	for at := 0; at < len(shape); {
		end, kind := nextToken(shape, at)
		if kind == classWord && unfamiliar(shape[at:end]) {
			dst = append(dst, wordMark)
		} else {
			dst = append(dst, shape[at:end]...)
		}
		at = end
	}
	return dst
}

// familySlots visits the first n slots that a shape has in its family: the index
// of each value, or else -1 and an unfamiliar word.
func familySlots(shape []byte, n int, visit func(slot, value int, word []byte)) {
	for at, slot, value := 0, 0, 0; at < len(shape) && slot < n; {
		end, kind := nextToken(shape, at)
		switch {
		case kind == classValue:
			visit(slot, value, nil)
			slot, value = slot+1, value+1
		case kind == classWord && unfamiliar(shape[at:end]):
			visit(slot, -1, shape[at:end])
			slot++
		}
		at = end
	}
}

// inFamily gives the entry of a shape the slots of its family.
func (e *entry[T]) inFamily(shape string) *entry[T] {
	var slots []filler
	familySlots([]byte(shape), len(shape), func(_, value int, word []byte) {
		if value < 0 {
			slots = append(slots, newFiller(wordForms(word), word))
		} else {
			slots = append(slots, e.slots[value])
		}
	})
	e.slots, e.examples = slots, nil
	return e
}

// addScanned widens the slots of a family's entry to hold the scanned message.
func (e *entry[T]) addScanned(s *scanner) *T {
	familySlots(s.shape, len(e.slots), func(slot, value int, word []byte) {
		if value < 0 {
			widen(&e.slots[slot], wordForms(word), word)
		} else {
			widen(&e.slots[slot], s.values[value].forms, s.text(s.values[value]))
		}
	})
	return &e.value
}

// bucketOf hashes the opening of a family's shape.
func bucketOf(family []byte) int {
	hash := uint32(2166136261)
	for at, words := 0, 0; at < len(family) && words < openingWords; {
		end, kind := nextToken(family, at)
		token := family[at:end]
		switch {
		case kind == classWord && passesForID(token):
			token = []byte{valueMark}
		case kind == classWord, family[at] == wordMark:
			words++
		}
		for _, c := range token {
			hash = (hash ^ uint32(c)) * 16777619
		}
		at = end
	}
	return int(hash >> 8 % buckets)
}

// hasFixedOpening reports a template whose messages all lie in one bucket.
func hasFixedOpening(tokens []token) bool {
	words := 0
	for i := 0; i < len(tokens) && words < openingWords; i++ {
		if t := &tokens[i]; t.slot != nil {
			return false
		} else if t.isWord() && t.forms&formID == 0 {
			words++
		}
	}
	return true
}

// spill is what is left of a bucket: the beginning that the shapes of all its
// families share, with the slots in it.
type spill[T any] struct {
	prefix string
	entry[T]
}

// narrow shortens the prefix to whole tokens that it shares with a family's
// shape, or with another prefix.
func (s *spill[T]) narrow(other []byte) {
	at, slots := 0, 0
	for at < len(s.prefix) && at < len(other) {
		end, _ := nextToken(other, at)
		if ours, _ := nextToken(s.prefix, at); ours != end || !ascii.HasAt(other, at, s.prefix[at:end]) {
			break
		}
		if other[at] == valueMark || other[at] == wordMark {
			slots++
		}
		at = end
	}
	s.prefix, s.slots = s.prefix[:at], s.slots[:slots]
}

// withoutLastToken leaves something for the slot that follows a prefix.
func withoutLastToken(family []byte) []byte {
	last := 0
	for at := 0; at < len(family); at, _ = nextToken(family, at) {
		last = at
	}
	return family[:last]
}

// draft gives the prefix with a slot for the rest, or nil if that could match
// the messages of other buckets.
func (s *spill[T]) draft(index int) *draft {
	d := newDraft(index, s.prefix, s.slots)
	for n := len(d.tokens); n > 0 && !oneOf(` |"|'|=|(|[|{|,`, d.tokens[n-1].text); n-- {
		d.tokens = d.tokens[:n-1]
	}
	if d.hidden, d.tokens = false, append(withNames(d.tokens), slotToken(&textSlot)); !hasFixedOpening(d.tokens) || splitsToken(d.pieces()) {
		return nil
	}
	return d
}

// withNames turns the slots for unfamiliar words into slots for any name.
func withNames(tokens []token) []token {
	tokens = slices.Clone(tokens)
	for i := range tokens {
		if t := &tokens[i]; t.unfamiliar {
			t.class, t.unfamiliar = nameSlot.accepts, false
		}
	}
	return tokens
}
