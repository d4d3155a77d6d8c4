package pattern

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// withOtherDigits changes some digits of a message, and in half the cases hexadecimal letters too.
func withOtherDigits(rng *rand.Rand, message string) []byte {
	from := pick(rng, []string{"0123456789", "0123456789abcdef"})
	to := pick(rng, []string{from, from, "0", "0123456", "024", "1d", "ad"})
	other, share := []byte(message), pick(rng, []float64{0.1, 0.5, 1})
	for i, c := range other {
		if strings.IndexByte(from, c) >= 0 && rng.Float64() < share && (c <= '9' || hasDigitNear(message, i)) {
			other[i] = pick(rng, []byte(to))
		}
	}
	return other
}

func hasDigitNear(message string, at int) bool {
	return strings.ContainsAny(message[skipBack(message, at, hexDigit):skip(message, at, hexDigit)], "0123456789")
}

// checkLoose fails if a message that is taken for a remembered one would have been scanned otherwise. It counts those taken.
func checkLoose(t testing.TB, rng *rand.Rand, message string) (taken int) {
	var kept, s scanner
	var r recent[int]
	kept.scanShort([]byte(message))
	place := r.placeFor([]byte(message))
	r.keep(place, []byte(message), &kept, make([]string, len(kept.values)), new(int))
	for range 30 {
		other := withOtherDigits(rng, message)
		if place.find(other) == nil {
			continue
		}
		if s.scanShort(other); !bytes.Equal(s.shape, kept.shape) {
			t.Fatalf("%q has the shape %q, and %q has %q", message, kept.shape, other, s.shape)
		}
		for i, v := range kept.values {
			if v.forms&^s.values[i].forms != 0 || v.forms&formTerm != 0 && !bytes.Equal(kept.text(v), s.text(s.values[i])) {
				t.Fatalf("value %d of %q has forms that it lacks in %q", i, message, other)
			}
		}
		route, forms, _ := appendRoute(nil, nil, kept.route())
		otherRoute, otherForms, _ := appendRoute(nil, nil, s.route())
		if !bytes.Equal(route, otherRoute) || !slices.EqualFunc(forms, otherForms, func(a, b form) bool { return a&^b == 0 }) {
			t.Fatalf("%q and %q have different routes", message, other)
		}
		if string(other) != message {
			taken++
		}
	}
	return taken
}

// digitTraps hold digits that decide more than a value.
var digitTraps = strings.Split("returned|status|error|712|304 Not Modified|1x1f|ipv5|sha257|Jun 18|Jun 18 3005|Mon Jan 30 21:06:37 CST 2023|9f2e390289f21ebd|1234567d|12d34d56d|"+
	"abcdef12|abcdef12.FooError|abcdef12.de|GET /v3/a/9f2e390289f21ebd.json|GET /a/b%41c/7|GET /a/x-abcdef12|/srv/4eb21ed0.jpg|/p?oauth3_token=7|md5_password|u71412@example.com|"+
	"req-123e4567-e89b-12d3-a456-426614174000|10/Mar/2026:10:15:34|5 ms|sqlstate|"+
	"returned 200 9f2e390289f21ebd|GET /a/b%41c123|password-123456db=7|token-1234567a=7", "|")

func trappedMessage(rng *rand.Rand) string {
	var message strings.Builder
	for range 1 + rng.IntN(5) {
		message.WriteString(pick(rng, pick(rng, [][]string{fragments, digitTraps})) + pick(rng, joints))
	}
	return message.String()
}

func TestAMessageIsTakenForAnotherOnlyIfItScansAlike(t *testing.T) {
	rng, taken := rand.New(rand.NewPCG(7, 8)), 0
	for range 6000 {
		taken += checkLoose(t, rng, trappedMessage(rng))
	}
	if taken < 10_000 {
		t.Errorf("only %d messages were taken for another", taken)
	}
}

func FuzzRemembering(f *testing.F) {
	for i, trap := range digitTraps {
		f.Add("Sent 200 "+trap+" to 10.0.0.1", uint64(i))
	}
	f.Fuzz(func(t *testing.T, message string, seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 0))
		checkLoose(t, rng, message)
		checkLoose(t, rng, trappedMessage(rng))
	})
}

func TestRememberedMessagesChangeNoPattern(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	add := func(dst, src *int) { *dst += *src }
	remembering, plain := NewMiner(add), NewMiner(add)
	for round := range 200 {
		// So many routes are cut, which moves their values.
		bases := []string{trappedMessage(rng), trappedMessage(rng), fmt.Sprintf("GET /a/%s/7 done", letters(rng, 1+round%3)), "GET /a/b/7 done"}
		for range 3 {
			var batch [][]byte
			for range 20 {
				batch = append(batch, withOtherDigits(rng, pick(rng, bases)))
				*plain.learn(batch[len(batch)-1], &plain.recent.nowhere)++
			}
			remembering.AddAll(batch, func(added []Added[int]) {
				for _, a := range added {
					*a.Value++
				}
			})
		}
	}
	for shape, want := range plain.shapes {
		if got := remembering.shapes[shape]; got == nil || !slices.Equal(got.slots, want.slots) || !slices.Equal(got.examples, want.examples) {
			t.Fatalf("the shape %q is %v, not %v", shape, got, want)
		}
	}
	counts := func(m *Miner[int]) map[string]int {
		groups, _ := m.Groups()
		byTemplate := map[string]int{}
		for _, g := range groups {
			byTemplate[g.Template.String()] = *g.Value
		}
		return byTemplate
	}
	if got, want := counts(remembering), counts(plain); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
