package census

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// Selection is the events of a scope, each in one of three parts.
type Selection struct {
	*Scope
	// Counted matches those that the server can count and list by itself.
	Counted dsl.Object
	// Docs are those that had to be read, to be decided or joined.
	Docs []*read.Doc
	// Unread matches the documents that may pass and are too many to decide, and UnreadTotal counts them.
	Unread      dsl.Object
	UnreadTotal int64
}

// The classes of a selection's run.
const (
	fails = iota
	passes
)

// Select decides the scope's filter for every event, as far as the budget goes.
func (s *Scope) Select(ctx context.Context) (*Selection, error) {
	joined, err := s.readJoined(ctx, s.split)
	if err != nil {
		return nil, err
	}
	selection := &Selection{Scope: s, Counted: dsl.Without(s.compiled.Sure, s.split), Docs: joined, Unread: dsl.Nothing()}
	p := &part{Scope: s, query: dsl.Without(s.compiled.Doubtful, s.split), room: (s.Call.Refusals.Room() - dsl.Leaves(selection.Counted)) / 2}
	if dsl.IsNothing(p.query) {
		return selection, nil
	}
	fields := count.FieldsOf(s.compiled.Undecided)
	p.input.Searched = phrasesOf(s.compiled.Undecided)
	r := newRun(s.classOf(fields), p)
	r.byLevel = slices.Contains(fields, string(logs.RoleLevel))
	if err := r.account(ctx); err != nil {
		return nil, err
	}
	if p.gaveUp {
		selection.Unread, selection.UnreadTotal = p.query, p.progress.Total
		return selection, nil
	}
	for _, e := range p.read {
		if e.class == passes {
			selection.Docs = append(selection.Docs, e.Doc)
		}
	}
	passing := slices.DeleteFunc(slices.Clone(p.plan.Clauses), func(c *plan.Clause) bool { return c.Group().Class != passes })
	selection.Counted = dsl.Any(selection.Counted, dsl.All(p.unread(), dsl.Any(dsl.Map(passing, func(c *plan.Clause) dsl.Object { return c.Query })...)))
	if blind := p.plan.Blind(); blind != "" {
		s.Call.Unsure(fault.Warn("approximate_filter",
			"In %s, %d events were too many to check one by one, and the server cannot see %s; narrow the time range.", s.Layout.Name(), p.progress.Total, blind))
	}
	return selection, nil
}

// classOf tells whether an event passes, and whether that hangs on a value of the
// fields, which may differ among the events of one template.
func (s *Scope) classOf(fields []string) func(*parse.Record) (int, bool) {
	holds := count.Compile(s.compiled.Undecided, s.Layout.Zone)
	return func(r *parse.Record) (class int, mustRead bool) {
		if holds(r) {
			class = passes
		}
		return class, slices.ContainsFunc(fields, func(field string) bool {
			return field != string(logs.RoleLevel) && len(r.AppendValues(nil, field)) > 0
		})
	}
}

// phrasesOf lists a filter's searches for text, with alternatives together. For an event that
// has a phrase of each list, no other text can change the outcome.
func phrasesOf(f logs.Filter) (lists [][]string) {
	var children []logs.Filter
	switch f := f.(type) {
	case logs.Text:
		return [][]string{{f.Phrase}}
	case logs.Not:
		return phrasesOf(f.Filter)
	case logs.All:
		children = f
	case logs.Any:
		var either []string
		for _, child := range f {
			if text, is := child.(logs.Text); is {
				either = append(either, text.Phrase)
			}
		}
		if children = f; either != nil {
			return [][]string{either}
		}
	}
	for _, child := range children {
		lists = append(lists, phrasesOf(child)...)
	}
	return lists
}

// Decide keeps those of some documents of Unread that pass.
func (s *Selection) Decide(docs []*read.Doc) []*read.Doc {
	return read.Keep(docs, s.compiled.Undecided, s.Layout.Zone)
}

// ReadOn decides as many of the unread documents as is quick, from one end of the periods, and leaves the others out.
func (s *Selection) ReadOn(ctx context.Context, oldestFirst bool) error {
	if s.UnreadTotal == 0 {
		return nil
	}
	docs, err := s.Walk(ctx, read.Request{Query: s.Unread, Size: read.PageSize(s.docBytes)}, int(s.Budget.Checked), oldestFirst)
	s.Call.LeftOut(fault.Warn("approximate_filter",
		"The mapping of %s cannot decide a filter, and only %d of the %d events that may pass were checked; narrow the time range.", s.Layout.Name(), len(docs), s.UnreadTotal))
	s.Docs, s.Unread, s.UnreadTotal = append(s.Docs, s.Decide(docs)...), dsl.Nothing(), 0
	return err
}

// Query matches the first documents of all the selected events.
func (s *Selection) Query() dsl.Object { return dsl.Any(s.Counted, documents(s.Docs)) }

func documents(docs []*read.Doc) dsl.Object {
	refs := make([]dsl.Ref, len(docs))
	for i, doc := range docs {
		refs[i] = doc.Ref
	}
	return dsl.Documents(refs)
}
