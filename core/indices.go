package core

import (
	"cmp"
	"context"
	"strconv"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// Indices lists what a source holds.
var Indices = op.New(op.About{
	Path: "indices", Tool: "searchops_indices", ReadsLogs: true, Timeout: callTimeout,
	Summary:  "List the indices, aliases and data streams of a cluster, or the files of a source",
	Details:  "With counts and sizes, and which hold spans.",
	Examples: []string{"searchops indices", "searchops indices --pattern 'logs-*' --page 2"},
}, listIndices)

// IndicesInput asks for a page of indices.
type IndicesInput struct {
	Source  string `json:"source,omitempty" names:"true" max:"1000" help:"Configured source; a,b for several"`
	Pattern string `json:"pattern,omitempty" max:"256" help:"Wildcard pattern of names"`
	Index   string `json:"index,omitempty" max:"256" help:"Another name for pattern"`
	Limit   int    `json:"limit,omitempty" default:"50" min:"1" max:"500" help:"Indices on a page"`
	Page    int    `json:"page,omitempty" default:"1" min:"1" max:"100000" help:"Number of the page"`
}

// IndicesResult is a page of indices.
type IndicesResult struct {
	Source   string `json:"source"`
	Total    int    `json:"total"`
	Returned int    `json:"returned"`
	Page     int    `json:"page"`
	// Truncated is set when more pages follow.
	Truncated bool            `json:"truncated"`
	Indices   []logs.Index    `json:"indices"`
	Warnings  []fault.Warning `json:"warnings"`
}

func listIndices(ctx context.Context, s *session.Session, in IndicesInput) (*IndicesResult, error) {
	src, provider, err := s.Provider(in.Source)
	if err != nil {
		return nil, err
	}
	all, err := provider.Indices(ctx, cmp.Or(in.Pattern, in.Index, "*"))
	if err != nil {
		return nil, err
	}
	start, end := min((in.Page-1)*in.Limit, len(all)), min(in.Page*in.Limit, len(all))
	return &IndicesResult{
		Source: src.Name, Total: len(all), Returned: end - start, Page: in.Page, Truncated: end < len(all),
		Indices: append([]logs.Index{}, all[start:end]...), Warnings: []fault.Warning{},
	}, nil
}

// Fit ends the page early. Asking again for fewer would move the page's start.
func (r *IndicesResult) Fit(limit int) {
	for r.Returned > 1 && !op.Fits(r, limit) {
		r.Returned, r.Truncated = r.Returned*3/4, true
		r.Indices = r.Indices[:r.Returned]
		r.Warnings = []fault.Warning{fault.Warn(op.ResultCut, "The end of the page was left out to fit a model's context; page with a limit of %d or less to miss none.", r.Returned)}
	}
}

var healthTones = map[string]doc.Tone{"green": doc.Good, "yellow": doc.Alert, "red": doc.Bad}

// Document lists the indices.
func (r *IndicesResult) Document() *doc.Doc {
	rows := make([][]string, len(r.Indices))
	for i, index := range r.Indices {
		var documents, size, shards string
		if index.Documents != nil {
			documents = doc.Count(*index.Documents)
		}
		if index.Bytes != nil {
			size = doc.Bytes(*index.Bytes)
		}
		if index.Primaries > 0 {
			shards = strconv.Itoa(index.Primaries) + "×" + strconv.Itoa(1+index.Replicas)
		}
		rows[i] = []string{index.Name, index.Kind, index.Spans, index.Health, index.Status, documents, size, shards}
	}
	d := &doc.Doc{}
	d.Title(someOf(r.Returned, int64(r.Total), "name") + " in " + r.Source)
	d.Table([]doc.Column{
		{Name: "Name"}, {Name: "Kind"}, {Name: "Spans"}, {Name: "Health", Tones: healthTones}, {Name: "Status"},
		{Name: "Documents", Right: true}, {Name: "Size", Right: true}, {Name: "Shards", Right: true},
	}, rows)
	if r.Truncated {
		d.Line(doc.Faint, "For more, add --page "+strconv.Itoa(r.Page+1)+".")
	}
	return d
}
