package core

import (
	"context"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// Slots counts the values that fill the slots of a pattern.
var Slots = op.New(op.About{
	Path: "slots", Tool: "searchops_slots", ReadsLogs: true, Timeout: callTimeout,
	Summary:  "Show the most common values in each slot of a pattern",
	Details:  "Needs pattern. On a cluster it reads an even sample.",
	Examples: []string{"searchops slots app.log --pattern 'Connection refused to <ip>:<port>'"},
}, countSlots)

// SlotsInput names a pattern, in Scope.Pattern.
type SlotsInput struct {
	query.Scope
	Limit int `json:"limit,omitempty" default:"5" min:"1" max:"100" shrink:"true" help:"Values for each slot"`
}

// SlotsResult holds the slots in the order of the template.
type SlotsResult struct {
	Pattern string `json:"pattern"`
	Total   int64  `json:"total"`
	// Examined is the number of events that the counts come from.
	Examined int64        `json:"examined"`
	Slots    []SlotValues `json:"slots"`
	Reading
}

// SlotValues are the most common values of one slot.
type SlotValues struct {
	Name     string `json:"name"`
	Distinct int    `json:"distinct"`
	// MoreDistinct is set when values past the first Distinct ones were not counted.
	MoreDistinct bool         `json:"moreDistinct"`
	Values       []logs.Group `json:"values"`

	counts map[string]int64
}

func countSlots(ctx context.Context, s *session.Session, in SlotsInput) (*SlotsResult, error) {
	if in.Pattern == "" {
		return nil, fault.Invalid("slots needs a pattern").WithHint("Give --pattern with a template that investigate or patterns listed.")
	}
	template, err := pattern.Parse(in.Pattern)
	if err != nil {
		return nil, err
	}
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	result := &SlotsResult{Pattern: in.Pattern, Slots: []SlotValues{}}
	coverage, err := result.read(ctx, t, template)
	if err != nil {
		return nil, err
	}
	result.Reading = t.reading(ctx, coverage, result.Total)
	for i := range result.Slots {
		if result.Slots[i].rank(in.Limit); result.Slots[i].MoreDistinct {
			result.Warn(fault.Warn("values_cut", "A slot has over %s; those that came later were not counted.", doc.Counted(maxSlotValues, "different value")))
		}
	}
	return result, nil
}

// read counts every message of a source that can stream them, and else those of an even sample.
func (r *SlotsResult) read(ctx context.Context, t *target, template *pattern.Template) (logs.Coverage, error) {
	digest := func(message []byte) (packed []byte) {
		for _, slot := range template.Slots(message) {
			packed = append(packed, slot.Name+slotEnd+slot.Value+slotEnd...)
		}
		return packed
	}
	if streamer, ok := t.Provider.(logs.Streamer); ok {
		coverage, err := streamer.Messages(ctx, t.query(), digest, r.count)
		r.Total = r.Examined
		return coverage, err
	}
	drawn, err := t.sample(ctx, t.query())
	if err != nil {
		return logs.Coverage{}, err
	}
	r.Total = drawn.total
	return drawn.coverage, visitEvents(drawn.events, func(message []byte) error { return r.count(digest(message)) })
}

// slotEnd follows the name and the value of each slot in a digest. No UTF-8 text has this byte.
const slotEnd = "\xff"

func (r *SlotsResult) count(digest []byte) error {
	r.Examined++
	for i, rest := 0, string(digest); rest != ""; i++ {
		var name, value string
		name, rest, _ = strings.Cut(rest, slotEnd)
		value, rest, _ = strings.Cut(rest, slotEnd)
		if i == len(r.Slots) {
			r.Slots = append(r.Slots, SlotValues{Name: name, counts: map[string]int64{}})
		}
		values := &r.Slots[i]
		new(clipper).clip(&value, maxValueChars)
		switch {
		case values.counts[value] > 0:
			values.counts[value]++
		case len(values.counts) < maxSlotValues:
			values.counts[strings.Clone(value)] = 1
		default:
			values.MoreDistinct = true
		}
	}
	return nil
}

func (v *SlotValues) rank(limit int) {
	keys := mostFirst(v.counts)
	for _, key := range keys[:min(len(keys), limit)] {
		v.Values = append(v.Values, logs.Group{Key: key, Count: v.counts[key]})
	}
	v.Distinct, v.counts = len(keys), nil
}

// Document draws a bar chart for each slot.
func (r *SlotsResult) Document() *doc.Doc {
	return r.document(r.Pattern, func(d *doc.Doc) {
		d.Line(doc.Plain, "Counted in "+someOf(int(r.Examined), r.Total, "event")+".")
		for i, slot := range r.Slots {
			distinct := doc.Counted(int64(slot.Distinct), "value")
			if slot.MoreDistinct {
				distinct = "over " + distinct
			}
			var bars []doc.Bar
			for _, value := range slot.Values {
				bars = append(bars, doc.Bar{Label: value.Key, Count: value.Count, Note: doc.Percent(float64(value.Count) / float64(r.Examined))})
			}
			d.Heading("Slot " + strconv.Itoa(i+1) + ": " + distinct)
			d.Bars(slot.Name, "Share", bars)
		}
	})
}
