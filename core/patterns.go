package core

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// Patterns counts events by template.
var Patterns = op.New(op.About{
	Path: "patterns", Tool: "searchops_patterns", ReadsLogs: true, Timeout: investigateTimeout,
	Summary: "Group events of every level into patterns, the most frequent first",
	Details: "Give a pattern to logs to list its events.",
	Examples: []string{
		"searchops patterns app.log",
		"searchops patterns --service checkout --from 6h --limit 200",
		"searchops patterns app.log --assign",
	},
}, countPatterns)

// PatternsInput asks for the most frequent patterns.
type PatternsInput struct {
	query.Scope
	Limit     int  `json:"limit,omitempty" default:"50" min:"1" max:"1000" shrink:"true" help:"Patterns to list"`
	ShowMuted bool `json:"showMuted,omitempty" help:"List muted patterns too"`
}

// PatternsResult accounts for every event: the counts and OtherEvents add up to Total.
type PatternsResult struct {
	Total            int64          `json:"total"`
	DistinctPatterns int            `json:"distinctPatterns"`
	Returned         int            `json:"returned"`
	Truncated        bool           `json:"truncated"`
	OtherEvents      int64          `json:"otherEvents"`
	Patterns         []PatternCount `json:"patterns"`
	// Muted counts the patterns that are left out for being muted. Their events are among OtherEvents.
	Muted *investigate.Muted `json:"muted,omitempty"`
	Reading
}

// PatternCount is the events of one template.
type PatternCount struct {
	ID        string        `json:"id"`
	Pattern   string        `json:"pattern"`
	Level     logs.Level    `json:"level,omitempty"`
	Count     int64         `json:"count"`
	Accuracy  logs.Accuracy `json:"accuracy"`
	FirstSeen time.Time     `json:"firstSeen,omitzero"`
	LastSeen  time.Time     `json:"lastSeen,omitzero"`
	// Services has those with the most events first.
	Services []string `json:"services"`
	// Sample is the earliest event.
	Sample logs.Event `json:"sample"`
}

func countPatterns(ctx context.Context, s *session.Session, in PatternsInput) (*PatternsResult, error) {
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	census, err := t.Census(ctx, logs.CensusRequest{Query: t.anyLevel, Level: t.level})
	if err != nil {
		return nil, err
	}
	result := &PatternsResult{Total: windowTotal(census), DistinctPatterns: len(census.Patterns), Patterns: []PatternCount{}}
	counts := make(map[*logs.Pattern]int64, len(census.Patterns))
	for _, p := range census.Patterns {
		counts[p] = p.Total().Window.Count
	}
	muted, warnings := mutedIn(s, t.source, in.ShowMuted)
	listed := slices.DeleteFunc(slices.Clone(census.Patterns), func(p *logs.Pattern) bool {
		if muted == nil || !muted(p.Template) {
			return false
		}
		result.Muted = cmp.Or(result.Muted, &investigate.Muted{})
		result.Muted.Patterns++
		result.Muted.Events += counts[p]
		return true
	})
	shown := slices.SortedStableFunc(slices.Values(listed), func(a, b *logs.Pattern) int { return cmp.Compare(counts[b], counts[a]) })
	shown = shown[:min(len(shown), in.Limit)]
	descriptions, err := census.Describe(ctx, shown, false)
	if err != nil {
		return nil, err
	}
	result.OtherEvents = result.Total
	for i, p := range shown {
		result.Patterns = append(result.Patterns, patternCount(p, descriptions[i].First))
		result.OtherEvents -= counts[p]
	}
	result.Returned, result.Truncated = len(shown), len(shown) < len(listed)
	result.Reading = t.reading(ctx, census.Coverage, result.Total)
	result.Warn(warnings...)
	return result, nil
}

func patternCount(p *logs.Pattern, first logs.Event) PatternCount {
	total := p.Total().Window
	sample := []logs.Event{first}
	Detail{MaxChars: maxValueChars}.trim(sample)
	count := PatternCount{
		ID: p.Template.ID(), Pattern: p.Template.String(), Level: p.Level, Count: total.Count, Accuracy: p.Accuracy,
		Services: []string{}, Sample: sample[0],
	}
	count.FirstSeen, count.LastSeen = total.Span()
	events := map[string]int64{}
	for _, tally := range p.Services {
		events[tally.Service] += tally.Window.Count // a service has a tally for each level
	}
	for _, service := range mostFirst(events) {
		if service != "" && len(count.Services) < maxPatternServices {
			count.Services = append(count.Services, shorten(service, maxValueChars))
		}
	}
	return count
}

// mostFirst orders keys by their counts, and equal ones by name.
func mostFirst(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
}

// Document lists the patterns; an estimated count has a tilde.
func (r *PatternsResult) Document() *doc.Doc {
	rows := make([][]string, len(r.Patterns))
	for i, p := range r.Patterns {
		count := doc.Count(p.Count)
		if p.Accuracy == logs.Estimated {
			count = "~" + count
		}
		services := strings.Join(p.Services[:min(len(p.Services), 2)], ", ")
		if len(p.Services) > 2 {
			services += ", …"
		}
		rows[i] = []string{count, doc.Percent(float64(p.Count) / float64(r.Total)), string(p.Level), services, p.Pattern}
	}
	return r.document(someOf(r.Returned, int64(r.DistinctPatterns), "pattern")+" in "+doc.Counted(r.Total, "event"), func(d *doc.Doc) {
		d.Table([]doc.Column{{Name: "Events", Right: true}, {Name: "Share", Right: true}, {Name: "Level", Tones: levelTones}, {Name: "Services"}, {Name: "Pattern"}}, rows)
		if r.OtherEvents > 0 {
			d.Line(doc.Faint, doc.Counted(r.OtherEvents, "event")+" in other patterns.")
		}
		if r.Muted != nil {
			d.Line(doc.Faint, "Muted: "+doc.Counted(int64(r.Muted.Patterns), "pattern")+" with "+doc.Counted(r.Muted.Events, "event")+". --show-muted lists them.")
		}
	})
}
