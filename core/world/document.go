package world

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
)

// Document shows the provenance and each leaf of the data.
func (o *Observation) Document() *doc.Doc {
	var rows [][]string
	for _, row := range o.Rows() {
		rows = append(rows, row[:])
	}
	d := &doc.Doc{}
	d.Title(o.Source + "/" + o.Endpoint + " at " + doc.Time(o.ObservedAt))
	d.Facts(
		[2]string{"Snapshot", o.ID},
		[2]string{"Request", o.Provenance.Method + " " + o.Provenance.URL},
		[2]string{"Answer", fmt.Sprintf("HTTP %d, %s in %d ms", o.HTTPStatus, doc.Bytes(int64(o.BytesReceived)), o.LatencyMs)},
		[2]string{"Hash", o.ContentHash},
	)
	d.Table([]doc.Column{{Name: "Field"}, {Name: "Value"}}, rows)
	if o.Truncated {
		cuts := make([]string, len(o.Cuts))
		for i, cut := range o.Cuts {
			cuts[i] = cut.Field + " (" + cut.Reason + ")"
		}
		d.Line(doc.Alert, "Cut by a limit: "+strings.Join(cuts, ", "))
	}
	d.Warnings(o.Warnings)
	return d
}

// Document lists the changes.
func (d *Diff) Document() *doc.Doc {
	rows := make([][]string, len(d.Changes))
	for i, change := range d.Changes {
		before, after := change.Texts()
		rows[i] = []string{change.Kind, change.Path, before, after}
	}
	side := func(s Side) string { return doc.Time(s.ObservedAt) + "  " + cmp.Or(s.ID, "a fresh read") }
	out := &doc.Doc{}
	out.Title(d.Source + "/" + d.Endpoint + ": " + doc.Counted(int64(d.Total), "change"))
	out.Facts([2]string{"Before", side(d.Before)}, [2]string{"After", side(d.After)})
	tones := map[string]doc.Tone{Added: doc.Good, Removed: doc.Bad, Changed: doc.Alert}
	out.Table([]doc.Column{{Name: "Change", Tones: tones}, {Name: "Field"}, {Name: "Before"}, {Name: "After"}}, rows)
	if len(d.Changes) < d.Total {
		out.Line(doc.Alert, fmt.Sprintf("Only the first %d are listed.", len(d.Changes)))
	}
	out.Warnings(d.Warnings)
	return out
}
