package count

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
)

// profile counts the common values of each field on two sides: in a pattern's
// events, and then in other events.
type profile map[string]*column

type column struct {
	values []columnValue
	// present is set for a side on which an event has the field.
	present [2]bool
}

type columnValue struct {
	text string
	// last numbers the event that was counted last, from 1, since an array may repeat a value.
	count, last [2]int32
}

// Profiles counts the fields of a pattern's events and of others, each in random order.
func Profiles(inside, outside []logs.Event) (in, out logs.FieldProfile) {
	p := profile{}
	for side, events := range [...][]logs.Event{inside, outside} {
		for i := range events {
			for path, value := range events[i].Fields {
				p.add(side, i, path, []byte(value.Text))
			}
		}
	}
	return p.result(len(inside), len(outside))
}

// add counts a value in the nth event of a side. The events come in random order,
// so a common value is among the first few, and later ones add no others.
func (p profile) add(side, nth int, path string, value []byte) {
	c := p[path]
	if len(value) == 0 || len(value) > maxProfiledValue || c == nil && (side > 0 || nth >= candidateEvents) {
		return
	} else if c == nil {
		c = &column{}
		p[path] = c
	}
	at := slices.IndexFunc(c.values, func(v columnValue) bool { return v.text == string(value) })
	if at < 0 && (!c.present[side] || side == 0 && nth < candidateEvents && len(c.values) < maxCandidates) {
		at, c.values = len(c.values), append(c.values, columnValue{text: string(value)})
	}
	if c.present[side] = true; at >= 0 && c.values[at].last[side] != int32(nth+1) {
		c.values[at].last[side] = int32(nth + 1)
		c.values[at].count[side]++
	}
}

// result takes the number of events on each side.
func (p profile) result(inside, outside int) (in, out logs.FieldProfile) {
	p.trim(inside, outside)
	return p.side(0, inside), p.side(1, outside)
}

// trim keeps the fields of a wide record in which the sides differ most.
func (p profile) trim(inside, outside int) {
	if len(p) <= maxProfiledFields {
		return
	}
	gaps := make(map[string]int, len(p))
	for path, c := range p {
		for _, v := range c.values {
			gaps[path] = max(gaps[path], int(v.count[0])*outside-int(v.count[1])*inside)
		}
	}
	paths := slices.SortedFunc(maps.Keys(p), func(a, b string) int { return cmp.Or(gaps[b]-gaps[a], strings.Compare(a, b)) })
	for _, path := range paths[maxProfiledFields:] {
		delete(p, path)
	}
}

func (p profile) side(side, events int) logs.FieldProfile {
	result := logs.FieldProfile{Events: int64(events), Values: map[string]map[string]int64{}}
	for path, c := range p {
		if !c.present[side] {
			continue
		}
		counts := map[string]int64{}
		for _, v := range c.values {
			if v.count[side] > 0 {
				counts[text([]byte(v.text))] += int64(v.count[side])
			}
		}
		result.Values[path] = counts
	}
	return result
}
