package core

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/multi"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
)

// contrast fills the lists from a sample of each group, leaving out the fields that divide the groups.
func (r *CompareResult) contrast(selected, others []logs.Event, selector logs.Filter, limit int) {
	dividing := namedFields(selector)
	inside, outside := countValues(selected), countValues(others)
	insidePatterns, outsidePatterns, templates := countTemplates(selected, others)
	patternsOf := func(found []detect.Difference) (rows []Difference) {
		for _, d := range found {
			rows = append(rows, Difference{Pattern: shorten(d.Value, maxPatternChars), PatternID: templates[d.Value].ID(), Share: d.Share, BackgroundShare: d.OtherShare})
		}
		return rows
	}
	values := valueRows(detect.Contrast(inside, outside), dividing)
	// Where one value of a field rose, the others fell, which says nothing more.
	risen := slices.Clone(dividing)
	for _, row := range values {
		risen = append(risen, row.Field)
	}
	rarer := valueRows(detect.Contrast(outside, inside), risen)
	// A field that the selection lacks belongs to other kinds of line. Those count only where time alone divides the groups.
	rarer = slices.DeleteFunc(rarer, func(row Difference) bool { return inside.Values[row.Field] == nil })
	if selector == nil {
		rarer = append(rarer, patternsOf(detect.Contrast(outsidePatterns, insidePatterns))...)
	}
	slices.SortStableFunc(rarer, func(a, b Difference) int { return cmp.Compare(b.Share-b.BackgroundShare, a.Share-a.BackgroundShare) })
	r.Values, r.Patterns, r.Rarer = r.first(values, limit), r.first(patternsOf(detect.Contrast(insidePatterns, outsidePatterns)), limit), r.first(rarer, limit)
	for i, row := range r.Rarer {
		r.Rarer[i].Share, r.Rarer[i].BackgroundShare = row.BackgroundShare, row.Share
	}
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

// Label writes the difference as a condition, or gives its pattern.
func (d Difference) Label() string {
	if d.Field == "" {
		return d.Pattern
	}
	return query.Condition{Field: d.Field, Op: "=", Value: d.Value}.String()
}

// Document lists the differences, each with its share of the two groups.
func (r *CompareResult) Document() *doc.Doc {
	others, column := doc.Counted(r.Others.Total, "other"), "Others"
	if r.Against == AgainstBaseline {
		others, column = doc.Count(r.Others.Total)+" in the baseline", "Baseline"
	} else if len(r.Others.Having) > 0 {
		others += " that have " + strings.Join(r.Others.Having, " and ")
	}
	return r.document(doc.Counted(r.Selection.Total, "event")+" against "+others, func(d *doc.Doc) {
		if r.Selection.Range != r.Range {
			d.Line(doc.Faint, "Selected "+rangeWords(r.Selection.Range))
		}
		if r.Against == AgainstBaseline {
			d.Line(doc.Faint, "Baseline "+rangeWords(r.Others.Range))
		}
		for _, list := range []struct {
			name string
			rows []Difference
		}{{"Value that is more common", r.Values}, {"Pattern that is more common", r.Patterns}, {"Less common", r.Rarer}} {
			rows := make([][]string, len(list.rows))
			for i, row := range list.rows {
				rows[i] = []string{doc.Percent(row.Share), doc.Percent(row.BackgroundShare), row.Label()}
			}
			d.Table([]doc.Column{{Name: "Selected", Right: true}, {Name: column, Right: true}, {Name: list.name}}, rows)
		}
		if len(r.Values)+len(r.Patterns)+len(r.Rarer) == 0 && r.Selection.Total > 0 && r.Others.Total > 0 {
			d.Line(doc.Plain, "No value or pattern sets them apart beyond chance.")
		}
		if r.Accuracy != logs.Exact {
			d.Line(doc.Faint, "The shares are of an even sample: "+doc.Count(r.Selection.Examined)+" selected events and "+doc.Counted(r.Others.Examined, "other")+".")
		}
		if r.Truncated {
			d.Line(doc.Faint, "For more rows, raise --limit.")
		}
	})
}
