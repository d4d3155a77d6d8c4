package investigate

import (
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/tasks"
)

// describe gives each shown pattern its sample, and the leading ones their shared fields.
func (r *run) describe(ctx context.Context) {
	logs.Report(ctx, logs.Progress{Stage: "comparing fields"})
	r.described = make([]*logs.Description, len(r.shown))
	leading := min(len(r.shown), maxProfiled)
	var both tasks.Group
	both.Go(func() error { return r.describeRows(ctx, 0, leading, true) })
	both.Go(func() error { return r.describeRows(ctx, leading, len(r.shown), false) })
	if err := both.Wait(); err != nil {
		r.degrade("samples and shared fields are missing", err)
	}
	for i, description := range r.described {
		if description != nil {
			r.pkg.Evidence[i].take(description)
		}
	}
	r.collectTraceIDs()
}

func (r *run) describeRows(ctx context.Context, from, to int, profiles bool) error {
	if from == to {
		return nil
	}
	var patterns []*logs.Pattern
	for _, row := range r.shown[from:to] {
		patterns = append(patterns, row.Pattern)
	}
	descriptions, err := r.analysis.census.Describe(ctx, patterns, profiles)
	if err != nil {
		return err
	}
	for i := range descriptions {
		r.described[from+i] = &descriptions[i]
	}
	return nil
}

func (e *Evidence) take(description *logs.Description) {
	e.Sample = sampleOf(&description.First)
	e.SharedFields = first(sharedFields(detect.Group(description.Inside), detect.Group(description.Outside), e.Pattern), maxSharedFields)
	for _, event := range eventsOf(description) {
		if event.TraceID != "" && len(e.TraceIDs) < maxRowTraceIDs && !slices.Contains(e.TraceIDs, event.TraceID) {
			e.TraceIDs = append(e.TraceIDs, event.TraceID)
		}
	}
}

func sampleOf(event *logs.Event) Sample {
	return Sample{
		ID: event.ID, Index: event.Index, Time: event.Time,
		Message: shorten(event.Message, maxMessageChars), Error: shorten(event.Error, maxMessageChars), Stack: shorten(event.Stack, maxStackChars),
	}
}

// leadSample has the lines after an event's first as its stack, wherever the log put them.
func leadSample(event logs.Event) Sample {
	last := &event.Message
	if event.Error != "" {
		last = &event.Error
	}
	if event.Stack == "" {
		*last, event.Stack, _ = strings.Cut(redact.Text(*last), "\n")
	}
	sample := sampleOf(&event)
	sample.Stack = shortenStack(event.Stack, maxStackChars)
	return sample
}

func eventsOf(description *logs.Description) []logs.Event {
	return append([]logs.Event{description.First}, description.Examples...)
}

// collectTraceIDs lists one trace of each pattern, in the order of the evidence.
func (r *run) collectTraceIDs() {
	for _, e := range r.pkg.Evidence {
		if len(e.TraceIDs) > 0 && len(r.pkg.TraceIDs) < maxTraceIDs && !slices.Contains(r.pkg.TraceIDs, e.TraceIDs[0]) {
			r.pkg.TraceIDs = append(r.pkg.TraceIDs, e.TraceIDs[0])
		}
	}
}
