package core

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/multi"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/redact"
)

// contrast fills the lists from a sample of each group. Selector is the filter that divides them, if one does.
func (r *CompareResult) contrast(selected, others []logs.Event, selector logs.Filter, limit int) {
	inside, outside := countValues(selected), countValues(others)
	insidePatterns, outsidePatterns, templates := countTemplates(selected, others)
	// That the groups differ in the fields which divide them is no finding.
	dividing := count.FieldsOf(selector)
	for i, field := range dividing {
		if role, isRole := logs.OptionalRole(field); isRole {
			dividing[i] = string(role)
		}
	}
	r.Values = r.first(valueRows(detect.Contrast(inside, outside), dividing), limit)
	r.Patterns = r.first(patternRows(detect.Contrast(insidePatterns, outsidePatterns), templates), limit)
	if selector != nil {
		return // whatever a filter leaves out is rarer, so that says nothing
	}
	// Where one value of a field rose, the others fell, which says nothing more.
	var risen []string
	for _, row := range r.Values {
		risen = append(risen, row.Field)
	}
	rarer := slices.Concat(valueRows(detect.Contrast(outside, inside), risen), patternRows(detect.Contrast(outsidePatterns, insidePatterns), templates))
	slices.SortStableFunc(rarer, func(a, b Difference) int { return cmp.Compare(b.gap(), a.gap()) })
	r.Rarer = r.first(rarer, limit)
	for i, row := range r.Rarer {
		r.Rarer[i].Share, r.Rarer[i].BackgroundShare = row.BackgroundShare, row.Share
	}
}

func (d Difference) gap() float64 { return math.Abs(d.Share - d.BackgroundShare) }

func patternRows(found []detect.Difference, templates map[string]*pattern.Template) (rows []Difference) {
	for _, d := range found {
		rows = append(rows, Difference{Pattern: shorten(d.Value, maxPatternChars), PatternID: templates[d.Value].ID(), Share: d.Share, BackgroundShare: d.OtherShare})
	}
	return rows
}

// first cuts a list at the limit and rounds its shares.
func (r *CompareResult) first(rows []Difference, limit int) []Difference {
	r.Truncated = r.Truncated || len(rows) > limit
	rows = append([]Difference{}, rows[:min(len(rows), limit)]...)
	for i, row := range rows {
		rows[i].Share, rows[i].BackgroundShare = math.Round(row.Share*1e4)/1e4, math.Round(row.BackgroundShare*1e4)/1e4
	}
	return rows
}

// valueRows keeps the differences that are worth showing. A role that repeats
// a field, as instance does host, is one finding under the field's own name.
func valueRows(found []detect.Difference, leftOut []string) (rows []Difference) {
	type finding struct {
		value        string
		share, other float64
	}
	names := map[finding][]string{}
	for _, d := range found {
		key := finding{d.Value, d.Share, d.OtherShare}
		names[key] = append(names[key], d.Field)
	}
	for _, d := range found {
		same := names[finding{d.Value, d.Share, d.OtherShare}]
		own := max(0, slices.IndexFunc(same, func(field string) bool { return !slices.Contains(comparedRoles, field) }))
		if d.Field != same[own] || slices.ContainsFunc(same, func(field string) bool { return slices.Contains(leftOut, field) }) {
			continue
		}
		if (slices.Contains(comparedRoles, d.Field) || investigate.Telling(d.Field, d.Value)) && redact.Field(d.Field, d.Value) == d.Value {
			rows = append(rows, Difference{Field: d.Field, Value: shorten(d.Value, maxValueChars), Share: d.Share, BackgroundShare: d.OtherShare})
		}
	}
	return rows
}

// comparedRoles names the values that rolesOf gives, in their order.
var comparedRoles = []string{
	multi.SourceField, string(logs.RoleService), string(logs.RoleLevel), string(logs.RoleInstance), string(logs.RoleVersion), string(logs.RoleRoute), string(logs.RoleStatus),
}

func rolesOf(event logs.Event) []string {
	status := ""
	if event.Status != 0 {
		status = strconv.Itoa(event.Status)
	}
	return []string{event.Source, event.Service, string(event.Level), event.Instance, event.Version, event.Route, status}
}

// countValues counts events by the value of each field and role.
func countValues(events []logs.Event) detect.Group {
	group := detect.Group{Events: int64(len(events)), Values: map[string]map[string]int64{}}
	add := func(field, value string) {
		if value == "" {
			return
		}
		if group.Values[field] == nil {
			group.Values[field] = map[string]int64{}
		}
		group.Values[field][value]++
	}
	for _, event := range events {
		for path, value := range event.Fields {
			add(path, value.Text)
		}
		for i, value := range rolesOf(event) {
			if _, isField := event.Fields[comparedRoles[i]]; !isField {
				add(comparedRoles[i], value)
			}
		}
	}
	return group
}

// countTemplates mines both groups together, so that they share their templates, and counts each by the template's text.
func countTemplates(selected, others []logs.Event) (inside, outside detect.Group, templates map[string]*pattern.Template) {
	miner := pattern.NewMiner(func(sum, more *[2]int64) { sum[0], sum[1] = sum[0]+more[0], sum[1]+more[1] })
	for side, events := range [][]logs.Event{selected, others} {
		for _, event := range events {
			miner.Add([]byte(event.Text()))[side]++
		}
	}
	groups, _ := miner.Groups()
	insideCounts, outsideCounts := map[string]int64{}, map[string]int64{}
	templates = map[string]*pattern.Template{}
	for _, group := range groups {
		text := group.Template.String()
		templates[text], insideCounts[text], outsideCounts[text] = group.Template, group.Value[0], group.Value[1]
	}
	const field = "pattern"
	inside = detect.Group{Events: int64(len(selected)), Values: map[string]map[string]int64{field: insideCounts}}
	outside = detect.Group{Events: int64(len(others)), Values: map[string]map[string]int64{field: outsideCounts}}
	return inside, outside, templates
}
