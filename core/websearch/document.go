package websearch

import (
	"strconv"

	"github.com/searchops-dev/searchops/core/doc"
)

// Document shows the answer and the sources, or what was tried.
func (r *Result) Document() *doc.Doc {
	d := &doc.Doc{}
	if r.OK {
		d.Title(doc.Counted(int64(len(r.Sources)), "result") + " for " + r.Query)
		d.Line(doc.Faint, r.Notice)
	} else {
		rows := make([][]string, len(r.Attempts))
		for i, attempt := range r.Attempts {
			rows[i] = []string{attempt.Key, attempt.Outcome}
		}
		d.Title("The search failed")
		d.Line(doc.Bad, r.Error.Message)
		d.Line(doc.Plain, r.Suggestion)
		d.Table([]doc.Column{{Name: "Tried"}, {Name: "Outcome"}}, rows)
	}
	if r.Answer != nil {
		d.Heading("The service's summary")
		d.Line(doc.Plain, *r.Answer)
	}
	for i, source := range r.Sources {
		d.Heading(strconv.Itoa(i+1) + ". " + source.Title)
		d.Code(doc.OneLine(source.URL))
		d.Line(doc.Plain, source.Snippet)
	}
	if r.ResultsTruncated {
		d.Line(doc.Alert, "Some results were cut to keep the size down.")
	}
	d.Warnings(r.Warnings)
	return d
}

// ExitStatus is that of the error, if there is one.
func (r *Result) ExitStatus() int {
	if r.Error == nil {
		return 0
	}
	return r.Error.Code.ExitStatus()
}
