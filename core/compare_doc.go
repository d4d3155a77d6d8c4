package core

import (
	"cmp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
)

// Label writes the difference as a condition, or gives its pattern.
func (d Difference) Label() string {
	if d.Field == "" {
		return d.Pattern
	}
	return query.Condition{Field: d.Field, Op: "=", Value: d.Value}.String()
}

// Document lists the differences, each with its share of the two groups. The list with the widest gap comes first.
func (r *CompareResult) Document() *doc.Doc {
	others, column := doc.Counted(r.Others.Total, "other"), "Others"
	if r.Against == AgainstBaseline {
		others, column = doc.Count(r.Others.Total)+" in the baseline", "Baseline"
	} else if len(r.Others.Having) > 0 {
		others += " that have " + strings.Join(r.Others.Having, " and ")
	}
	type list struct {
		name string
		rows []Difference
	}
	lists := []list{{"Value that is more common", r.Values}, {"Pattern that is more common", r.Patterns}, {"Less common", r.Rarer}}
	lists = slices.DeleteFunc(lists, func(l list) bool { return len(l.rows) == 0 })
	slices.SortStableFunc(lists, func(a, b list) int { return cmp.Compare(b.rows[0].gap(), a.rows[0].gap()) })
	return r.document(doc.Counted(r.Selection.Total, "event")+" against "+others, func(d *doc.Doc) {
		if r.Selection.Range != r.Range {
			d.Line(doc.Faint, "Selected "+rangeWords(r.Selection.Range))
		}
		if r.Against == AgainstBaseline {
			d.Line(doc.Faint, "Baseline "+rangeWords(r.Others.Range))
		}
		for _, list := range lists {
			rows := make([][]string, len(list.rows))
			for i, row := range list.rows {
				rows[i] = []string{doc.Percent(row.Share), doc.Percent(row.BackgroundShare), row.Label()}
			}
			d.Table([]doc.Column{{Name: "Selected", Right: true}, {Name: column, Right: true}, {Name: list.name}}, rows)
		}
		if len(lists) == 0 && r.Selection.Total > 0 && r.Others.Total > 0 {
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
