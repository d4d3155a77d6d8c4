package census

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/filter"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// survey is what a look at the documents of some periods showed.
type survey struct {
	periods []logs.Range
	expires time.Time

	events   int64
	docBytes int
	inUse    map[string]bool
	values   map[string][]string

	levels filter.Levels
	// byLevel counts the events by the level that the first level field states; unstated those without the field.
	byLevel       map[logs.Level]int64
	unstated      int64
	tooManyLevels bool

	// split matches the documents among which the lines of stack traces are joined.
	// unjoined counts them instead if they are too many to read.
	split    dsl.Object
	unjoined int64
}

func (s *Scope) surveyValues(ctx context.Context, w wants) error {
	l, aggs := s.Layout, dsl.Object{}
	for i, field := range w.values {
		aggs["v"+strconv.Itoa(i)] = dsl.Values(field.Group, maxCompared)
	}
	for i, field := range l.Levels {
		if w.levels && field.Group != "" {
			aggs["l"+strconv.Itoa(i)] = dsl.Values(field.Group, maxLevelValues)
		} else if w.levels && i == 0 {
			aggs["stated"] = dsl.Filters([]dsl.Object{s.levels.Stated(l, logs.Levels...)})
		}
	}
	var reply map[string]mapping.Terms
	// Apart from any hits, the server has a much quicker way to count values.
	both, running := tasks.WithContext(ctx)
	both.Go(func() (err error) {
		s.events, err = s.Aggregate(running, s.services, aggs, &reply)
		return err
	})
	both.Go(func() error { return s.lookAtDocs(running, w.fields) })
	if err := both.Wait(); err != nil {
		return err
	}
	s.values, s.empty = map[string][]string{}, s.events == 0
	for i, field := range w.values {
		if values := reply["v"+strconv.Itoa(i)]; values.Other == 0 {
			s.values[field.Path] = values.Keys()
		}
	}
	if !w.levels {
		return nil
	}
	if unknown := s.noteLevels(reply); unknown > s.Budget.Few/3 {
		return s.learnMarks(ctx)
	}
	return nil
}

// lookAtDocs learns how large documents are and which fields they have: from the first few, or from an even sample.
func (s *Scope) lookAtDocs(ctx context.Context, evenly bool) (err error) {
	var batch *read.Batch
	if evenly {
		batch, err = s.DrawSome(ctx, s.services, markSample, 0)
	} else {
		batch, err = s.Some(ctx, read.Request{Query: s.services, Size: firstDocs})
	}
	if err != nil || len(batch.Docs) == 0 {
		return err
	}
	s.inUse = map[string]bool{}
	var p read.Parser
	for _, doc := range batch.Docs {
		p.Visit(doc, func(r *parse.Record) {
			for field := range r.Fields() {
				s.inUse[field.Path] = true
			}
		})
	}
	s.docBytes = batch.DocBytes()
	return nil
}

// noteLevels gives the number of events in which the first level field holds no known level.
func (s *Scope) noteLevels(reply map[string]mapping.Terms) (unknown int64) {
	s.levels.Values, s.byLevel, s.unstated = map[string][]string{}, map[logs.Level]int64{}, s.events
	for _, stated := range reply["stated"].Buckets {
		s.unstated -= stated.Count
	}
	for i, field := range s.Layout.Levels {
		values := reply["l"+strconv.Itoa(i)]
		if field.Group != "" {
			s.levels.Values[field.Path] = values.Keys()
		}
		if i > 0 {
			continue
		}
		s.tooManyLevels, s.unstated, unknown = values.Other > 0, s.unstated-values.Other, values.Other
		for _, bucket := range values.Buckets {
			s.byLevel[field.Level(string(bucket.Key))] += bucket.Count
			s.unstated -= bucket.Count
		}
	}
	if s.Layout.OmitsInfo() {
		s.byLevel[logs.Info], s.unstated = s.byLevel[logs.Info]+s.unstated, 0
	}
	unknown += s.unstated + s.byLevel[""]
	s.levels.AllStated = unknown == 0 && s.events > 0
	return unknown
}

func (s *Scope) learnMarks(ctx context.Context) error {
	batch, err := s.DrawSome(ctx, dsl.Without(s.services, s.levels.Stated(s.Layout, logs.Levels...)), markSample, 0)
	if err != nil {
		return err
	}
	details, err := s.Layout.Details(ctx, s.Call)
	var p read.Parser
	var lines []filter.Line
	for _, doc := range batch.Docs {
		p.Visit(doc, func(r *parse.Record) {
			lines = append(lines, filter.Line{Text: stored(r, s.Layout.Message()), Level: parse.Level(r.Level)})
		})
	}
	s.levels.Marks = filter.LearnMarks(lines, s.Layout.Message(), details.Phrases, s.Call.Refusals)
	return err
}

// stored gives a field's value as the document has it, before any line inside is read.
func stored(r *parse.Record, field mapping.Field) string {
	for found := range r.Fields() {
		if found.Path == field.Path {
			return string(found.Value)
		}
	}
	return ""
}

func (s *Scope) warnOfLevels() {
	l := s.Layout
	if len(l.Levels) == 0 {
		s.Call.Warn(fault.Warn("level_from_text",
			"The index %s has no searchable level field, so levels were taken from the text of messages; an event whose text shows none has no level.", l.Name()))
		return
	}
	field := l.Levels[0]
	if s.unstated > 0 {
		s.Call.Warn(fault.Warn("level_from_text", "Some events of %s have no %s, so their level was taken from another level field or the text of the message.", l.Name(), field.Path))
	}
	var unknown []string
	for _, value := range s.levels.Values[field.Path] {
		if value != "" && field.Level(value) == "" {
			unknown = append(unknown, strconv.Quote(value))
		}
	}
	if slices.ContainsFunc(s.levels.Values[field.Path], looksMasked) {
		s.Call.LeftOut(maskedField(field, l))
	} else if len(unknown) > 0 {
		s.Call.Warn(fault.Warn("level_unknown", "The field %s holds values that are no known level, so another level field or the text of the message decided: %s.", field.Path, rest.Names(unknown)))
	}
	if s.tooManyLevels {
		s.Call.Warn(fault.Warn("level_unknown", "The field %s has more than %d values, so the events with the rarest were read.", field.Path, maxLevelValues))
	}
	if field.Scale != "" && field.Scale != parse.Unsettled && len(s.levels.Values[field.Path]) > 0 {
		s.Call.Warn(fault.Warn("level_scale", "The numbers in %s were read on the %s scale.", field.Path, field.Scale))
	}
}

// looksMasked knows the digests and the stars that a security plugin shows in place of a level.
func looksMasked(value string) bool {
	return len(value) >= 32 && strings.Trim(value, "0123456789abcdef") == "" || value != "" && strings.Trim(value, "*") == ""
}

func maskedField(field mapping.Field, l *mapping.Layout) fault.Warning {
	return fault.Warn("field_masked", "The cluster masks the field %s of %s for this account, so no search can find its values.", field.Path, l.Name())
}

// CheckMasks is for an empty answer. A field that the security plugin masks still shows
// values, but has none that a query finds: not even one of those that it shows.
func (s *Scope) CheckMasks(ctx context.Context, names []string) error {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		field := s.Layout.Field(name)
		if field.Group == "" || !field.Kind.Textual() || name == string(logs.RoleLevel) || name == "_index" {
			continue
		}
		body := dsl.Object{"size": 1, "_source": false, "docvalue_fields": []string{field.Group}, "terminate_after": 1}
		one, err := s.Layout.Search(ctx, s.Call, dsl.Filtered(s.During(dsl.Exists(field.Group))), body, nil)
		if err != nil {
			return err
		}
		if len(one.Hits.Hits) == 0 {
			continue
		}
		value, shown := read.FirstValue(&one.Hits.Hits[0], field.Group)
		found, err := s.Some(ctx, read.Request{Query: dsl.Terms(field.Group, value), Size: 1, Bare: true})
		if err != nil {
			return err
		}
		if shown && len(found.Docs) == 0 {
			s.Call.LeftOut(maskedField(field, s.Layout))
		}
	}
	return nil
}
