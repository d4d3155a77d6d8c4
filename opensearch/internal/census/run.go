package census

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// event is a document that a run has read and mined.
type event struct {
	*read.Doc
	service string
	level   logs.Level
	class   int
	group   *plan.Group
	// sampled is set if the planner has it too.
	sampled *plan.Event
}

// part is a run's share in one layout.
type part struct {
	*Scope
	query dsl.Object
	// room is the number of clauses that the query and a plan may come to.
	room int
	// expected is about how many events there are, if that is known.
	expected int64
	// cheap is set when the query asks only for levels and services, so that it may be repeated in a request.
	cheap bool

	input    plan.Input
	plan     plan.Plan
	progress plan.Progress
	// sampleBytes is the usual size of a document in the latest sample.
	sampleBytes int
	// first is the first sample, which is even. read holds the events that no clause counts.
	first, read []*event
	// gaveUp is set when the remainder is too large to read.
	gaveUp bool
	// apart matches the events in read, where they are not the plan's remainder.
	apart dsl.Object
	// complete holds the groups whose events were all read although the part gave up.
	complete map[*plan.Group]bool
	// selected are events beside the query's, which a census had read before it began.
	selected []*event
	counting *counting
}

func (p *part) remainder() dsl.Object {
	if spread := dsl.Spread(p.query, p.plan.Remainder); p.cheap && dsl.Leaves(spread) <= p.room {
		return spread
	}
	return dsl.All(p.query, p.plan.Remainder)
}

// unread matches the part's events that are left to its clauses.
func (p *part) unread() dsl.Object {
	switch {
	case p.apart != nil:
		return dsl.Without(p.query, p.apart)
	case len(p.plan.Clauses) == 0:
		return dsl.Nothing()
	case len(p.read) > fewIDs:
		return dsl.Without(p.query, p.plan.Remainder)
	}
	return dsl.Without(p.query, documents(docsOf(p.read)))
}

func docsOf(events []*event) []*read.Doc {
	docs := make([]*read.Doc, len(events))
	for i, e := range events {
		docs[i] = e.Doc
	}
	return docs
}

// run accounts for the events of some parts, whose templates are mined together.
type run struct {
	parts []*part
	// classOf sorts events into two classes, which are mined apart.
	classOf func(*parse.Record) (class int, mustRead bool)
	// byLevel is set when the level of an event matters.
	byLevel bool

	mu     sync.Mutex
	parser read.Parser
	miners [2]*pattern.Miner[[]*event]
	known  map[dsl.Ref]*event
	// groups are by class, then by template text.
	groups []*plan.Group
}

func newRun(classOf func(*parse.Record) (int, bool), parts ...*part) *run {
	r := &run{parts: parts, classOf: classOf, known: map[dsl.Ref]*event{}}
	for class := range r.miners {
		r.miners[class] = pattern.NewMiner(func(dst, src *[]*event) { *dst = append(*dst, *src...) })
	}
	return r
}

type step func(context.Context, *part) error

// each takes a step for some parts at once, and then mines what they read.
func (r *run) each(ctx context.Context, steps map[*part]step) error {
	running, ctx := tasks.WithContext(ctx)
	for p, step := range steps {
		running.Go(func() error { return step(ctx, p) })
	}
	err := running.Wait()
	r.mine()
	return err
}

// account goes on until each part's remainder is read, or has proved too large.
func (r *run) account(ctx context.Context) error {
	steps := map[*part]step{}
	for _, p := range r.parts {
		if steps[p] = r.sample; p.expected > roundSample && p.expected <= p.Budget.Few {
			p.progress.Total, p.progress.Remainder, steps[p] = p.expected, p.expected, r.readRemainder
		}
	}
	for len(steps) > 0 {
		if err := r.each(ctx, steps); err != nil {
			return err
		}
		for p := range steps {
			if steps[p] = r.next(p); steps[p] == nil {
				delete(steps, p)
			}
		}
	}
	return nil
}

// next gives nil when there is no more to do for a part.
func (r *run) next(p *part) step {
	if p.read != nil {
		mended, changed := p.input.Mend(p.plan, p.progress)
		if p.plan = mended; changed {
			p.read = nil
			return r.sample
		}
		return nil
	}
	var step plan.Step
	switch step, p.plan = p.input.Next(p.plan, p.progress, p.Budget.Budget); step {
	case plan.Sample:
		if p.plan.Left(p.progress) <= int64(p.page()) {
			return r.readPage
		}
		return r.sample
	case plan.Read:
		return r.readRemainder
	case plan.GiveUp:
		p.gaveUp = true
	}
	return nil
}

// sample draws from the remainder, and counts all of it.
func (r *run) sample(ctx context.Context, p *part) error {
	logs.Report(ctx, logs.Progress{Stage: "sampling events", Done: int64(p.progress.Rounds)})
	batch, err := p.DrawSome(ctx, p.remainder(), roundSample, p.progress.Rounds)
	if err != nil {
		return err
	}
	p.progress.Remainder, p.progress.Shards, p.sampleBytes = batch.Total, batch.Shards, batch.DocBytes()
	events := r.admit(p, batch.Docs, true)
	if p.progress.Rounds++; p.progress.Rounds == 1 {
		p.first, p.progress.Total = events, batch.Total
	}
	if batch.Total <= int64(len(events)) {
		p.read = events
	} else if p.progress.Rounds == 1 && batch.Total > p.Budget.Few {
		return r.prepare(ctx, p)
	}
	return nil
}

// page is how many events one reply may hold, within the budget for reading without a plan.
func (p *part) page() int { return min(read.PageSize(p.docBytes), int(p.Budget.Few)) }

// readPage counts a remainder that is expected to be small, and in the same request reads it if it is.
// That costs the server less than a draw, which must score each candidate.
func (r *run) readPage(ctx context.Context, p *part) error {
	batch, err := p.Some(ctx, read.Request{Query: p.remainder(), Size: p.page(), Total: true})
	switch {
	case err != nil:
		return err
	case batch.Total > p.Budget.Few:
		return r.sample(ctx, p)
	}
	p.progress.Rounds++
	if p.progress.Remainder = batch.Total; batch.Total <= int64(len(batch.Docs)) {
		p.read = r.admit(p, batch.Docs, len(batch.Docs) <= roundSample)
	}
	return nil
}

// prepare tells the planner what the server can do.
func (r *run) prepare(ctx context.Context, p *part) error {
	in := &p.input
	in.Fields, in.Expensive, in.Room = p.Layout.Texts(), !p.Call.Refusals.Expensive, p.room-dsl.Leaves(p.query)
	if unknown := p.levelUnknown(); r.byLevel && !dsl.IsNothing(unknown) {
		in.LevelUnknown = unknown
	}
	details, err := p.Layout.Details(ctx, p.Call)
	in.Phrases, in.Overlooks = details.Phrases, details.Overlooks
	return err
}

func (r *run) readRemainder(ctx context.Context, p *part) error {
	docs, err := p.All(ctx, p.remainder(), p.progress.Remainder, cmp.Or(p.sampleBytes, p.docBytes))
	p.read = r.admit(p, docs, false)
	return err
}

// admit gives each document's event, and mines those that are new. Sampled ones go to the planner too.
func (r *run) admit(p *part, docs []*read.Doc, sampled bool) []*event {
	r.mu.Lock()
	defer r.mu.Unlock()
	events := make([]*event, len(docs))
	if sampled {
		p.input.Latest = nil
	}
	for i, doc := range docs {
		e := r.known[doc.Ref]
		if e == nil || sampled && e.sampled == nil {
			r.parser.Visit(doc, func(record *parse.Record) { e = r.note(p, e, doc, record, sampled) })
		}
		if events[i] = e; sampled {
			p.input.Latest = append(p.input.Latest, e.sampled)
		}
	}
	return events
}

func (r *run) note(p *part, e *event, doc *read.Doc, record *parse.Record, sampled bool) *event {
	class, mustRead := r.classOf(record)
	if e == nil {
		e = &event{Doc: doc, service: unique.Make(string(record.Service)).Value(), level: parse.Level(record.Level), class: class}
		shape := r.miners[class].Add(record.Text())
		*shape, r.known[doc.Ref] = append(*shape, e), e
	}
	if sampled {
		e.sampled = p.forPlanner(doc, record, r.byLevel)
		e.sampled.Service, e.sampled.MustRead = e.service, mustRead
		p.input.Sample = append(p.input.Sample, e.sampled)
	}
	return e
}

func (p *part) forPlanner(doc *read.Doc, r *parse.Record, byLevel bool) *plan.Event {
	e := &plan.Event{Level: parse.Level(r.Level), InWindow: read.Within(p.Periods[:1], doc.At), InBaseline: read.Within(p.Periods[1:], doc.At)}
	var kept []string
	for _, field := range p.Layout.Texts() {
		e.Stored = append(e.Stored, stored(r, field))
		kept = append(kept, strings.TrimSpace(stored(r, field)))
	}
	e.Plain = kept[0] == strings.TrimSpace(string(r.Message)) && !slices.ContainsFunc([][]byte{r.Error, r.Stack}, func(cause []byte) bool {
		return len(cause) > 0 && !slices.Contains(kept[1:], strings.TrimSpace(string(cause)))
	})
	if byLevel && !p.levels.AllStated && doc.Level == "" {
		e.LevelUnknown = p.levels.Marks.Level(e.Stored[0]) == ""
		e.LevelApart = e.LevelUnknown && e.Level != "" && (!e.Plain || stored(r, p.Layout.Field(string(logs.RoleStatus))) != "")
	}
	return e
}

// mine groups every event that was read so far.
func (r *run) mine() {
	r.groups = nil
	add := func(group *plan.Group, events []*event) {
		for _, e := range events {
			if e.group = group; e.sampled != nil {
				e.sampled.Group = group
			}
		}
		r.groups = append(r.groups, group)
	}
	for class, miner := range r.miners {
		mined, overflow := miner.Groups()
		for _, group := range mined {
			add(&plan.Group{Template: group.Template, Class: class}, *group.Value)
		}
		if overflow != nil {
			add(&plan.Group{Class: class}, *overflow)
		}
	}
}
