package core

import (
	"bytes"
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
	total, coverage, err := sampleMessages(ctx, t, func(message []byte) error {
		result.count(template.Slots(message))
		return nil
	})
	if err != nil {
		return nil, err
	}
	result.Total, result.Reading = total, t.reading(ctx, coverage, total)
	for i := range result.Slots {
		if result.Slots[i].rank(in.Limit); result.Slots[i].MoreDistinct {
			result.Warn(fault.Warn("values_cut", "A slot has over %s; those that came later were not counted.", doc.Counted(maxSlotValues, "different value")))
		}
	}
	return result, nil
}

// sampleMessages visits every message of a source that can stream them, and else those of an
// even sample. It gives the number of all.
func sampleMessages(ctx context.Context, t *target, visit func([]byte) error) (int64, logs.Coverage, error) {
	if streamer, ok := t.Provider.(logs.Streamer); ok {
		counted, err := t.Aggregate(ctx, logs.Aggregation{Query: t.query()})
		if err != nil {
			return 0, logs.Coverage{}, err
		}
		return counted.Total, counted.Coverage, streamer.Messages(ctx, t.query(), bytes.Clone, visit)
	}
	drawn, err := t.sample(ctx, t.query())
	if err != nil {
		return 0, logs.Coverage{}, err
	}
	return drawn.total, drawn.coverage, visitEvents(drawn.events, visit)
}

func (r *SlotsResult) count(slots []pattern.Slot) {
	r.Examined++
	for i, slot := range slots {
		if i == len(r.Slots) {
			r.Slots = append(r.Slots, SlotValues{Name: slot.Name, counts: map[string]int64{}})
		}
		values, value := &r.Slots[i], slot.Value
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
