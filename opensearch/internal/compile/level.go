package compile

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// AtLeast lists a level and the worse ones.
func AtLeast(level logs.Level) []logs.Level { return logs.Levels[max(level.Rank()-1, 0):] }

// Levels is how the events of a scope state their level.
type Levels struct {
	scope *Scope
	field layout.Field
	// values holds what the level field was seen to hold. It is nil if the field cannot be aggregated.
	values map[logs.Level][]string
	counts map[logs.Level]int64
	// Shards is the number that hold the scope's events, or 0 if that is unknown.
	Shards int64
	// Unstated matches the events without a known level there; it is Nothing if there are none.
	Unstated dsl.Object
}

// Levels asks the server for the values of the level field, so that they are
// read by the same rules as in a file, whatever their spelling or type.
func (s *Scope) Levels(ctx context.Context) (*Levels, error) {
	if s.levels != nil {
		return s.levels, nil
	}
	field := s.Layout.Role(logs.RoleLevel)
	levels := &Levels{scope: s, field: field, Unstated: dsl.Not(field.Exists())}
	if !field.Searchable() {
		s.call.Warn(fault.Warn("level_from_text",
			"The index %s has no searchable level field, so levels were taken from the text of messages; an event whose text shows none has no level.", s.Layout.Name()))
	} else if err := levels.survey(ctx); err != nil {
		return nil, err
	}
	s.levels = levels
	return levels, nil
}

func (l *Levels) survey(ctx context.Context) error {
	s := l.scope
	aggs := dsl.Object{"unstated": dsl.Object{"filter": l.Unstated}}
	if l.field.Group != "" {
		aggs = dsl.Object{"values": dsl.Object{"terms": dsl.Object{"field": l.field.Group, "size": maxLevelValues}}}
		l.values, l.counts = map[logs.Level][]string{}, map[logs.Level]int64{}
	}
	var reply struct {
		Values   layout.Terms `json:"values"`
		Unstated struct {
			Count int64 `json:"doc_count"`
		} `json:"unstated"`
	}
	volume, err := s.Layout.Measure(ctx, s.call, s.Query(), aggs, &reply)
	if err != nil {
		return err
	}
	l.Shards = volume.Shards
	unstated := reply.Unstated.Count
	if l.values != nil {
		unstated = volume.Events - l.record(&reply.Values)
	}
	if unstated == 0 {
		l.Unstated = dsl.Nothing()
	} else if unstated > 0 && !s.Layout.OmitsInfo() {
		s.call.Warn(fault.Warn("level_from_text", "Some events of %s have no %s, so their level was taken from another level field or the text of the message.", s.Layout.Name(), l.field.Path))
	}
	l.Unstated = dsl.Any(l.Unstated, dsl.Terms(l.field.Group, l.values[""]...))
	return nil
}

// record sorts the values by level, and gives the number of events that have one.
func (l *Levels) record(terms *layout.Terms) int64 {
	s, stated := l.scope, terms.Other
	var unknown []string
	for _, bucket := range terms.Buckets {
		value := string(bucket.Key)
		level := s.Layout.Level(value)
		if l.values[level] = append(l.values[level], value); level == "" && value != "" {
			unknown = append(unknown, strconv.Quote(value))
		}
		stated += bucket.Count
		l.counts[level] += bucket.Count
	}
	if len(unknown) > 0 {
		s.call.Warn(fault.Warn("level_unknown", "The field %s holds values that are no known level, so another level field or the text of the message decided: %s.", l.field.Path, rest.Names(unknown)))
	}
	if terms.Other > 0 {
		s.call.LeftOut(fault.Warn("level_unknown", "The field %s has more than %d values, and the rarest were not read as levels.", l.field.Path, maxLevelValues))
	}
	if s.Layout.Scale != "" && len(terms.Buckets) > 0 {
		s.call.Warn(fault.Warn("level_scale", "The numbers in %s were read on the %s scale.", l.field.Path, s.Layout.Scale))
	}
	return stated
}

// Count gives the number of events that state one of the levels, or 0 if that is unknown.
func (l *Levels) Count(levels ...logs.Level) (count int64) {
	for _, level := range levels {
		count += l.counts[level]
	}
	return count
}

// Stated matches the events whose level field holds one of the levels.
func (l *Levels) Stated(levels ...logs.Level) dsl.Object {
	var values []string
	for _, level := range levels {
		if l.values != nil {
			values = append(values, l.values[level]...)
		} else {
			values = append(values, level.Words()...)
		}
	}
	slices.Sort(values)
	switch {
	case l.values != nil:
		return dsl.Terms(l.field.Group, values...)
	case len(values) == 0 || !l.field.Searchable():
		return dsl.Nothing()
	case l.field.Words != "":
		return l.field.Within(dsl.AnyWord(l.field.Words, strings.Join(values, " ")))
	}
	for _, word := range slices.Clone(values) {
		values = append(values, strings.ToUpper(word), strings.ToUpper(word[:1])+word[1:])
	}
	return l.field.Within(dsl.Terms(l.field.Whole, values...))
}

// Doubtful matches the events without a stated level whose text may show one of the levels.
func (l *Levels) Doubtful(levels ...logs.Level) dsl.Object {
	if l.scope.Layout.OmitsInfo() && !slices.Contains(levels, logs.Info) {
		return dsl.Nothing()
	}
	return l.Unstated
}

// ByLevel gives a clause for each of logs.Levels.
func (s *Scope) ByLevel(ctx context.Context) ([]dsl.Object, error) {
	levels, err := s.Levels(ctx)
	if err != nil {
		return nil, err
	}
	pick, err := s.classify(ctx, levels.Unstated, layout.Field{}, func(doc *layout.Doc) int { return doc.Level.Rank() })
	if err != nil {
		return nil, err
	}
	clauses := make([]dsl.Object, len(logs.Levels))
	for i, level := range logs.Levels {
		clauses[i] = dsl.Any(levels.Stated(level), pick(func(rank int) bool { return rank == level.Rank() }))
	}
	return clauses, nil
}

func (s *Scope) level(ctx context.Context, wanted []logs.Level) (dsl.Object, error) {
	levels, err := s.Levels(ctx)
	if err != nil {
		return nil, err
	}
	return s.settle(ctx, test{
		sure: levels.Stated(wanted...), maybe: levels.Doubtful(wanted...),
		holds: func(doc *layout.Doc) bool { return slices.Contains(wanted, doc.Level) },
	})
}
