// Package peel accounts for every event of a query without reading most of them.
// It mines templates from a sample, turns the frequent ones into cells (clauses
// that the server can count), samples what no cell covers, and repeats until
// that remainder is small enough to read.
package peel

import (
	"context"
	"reflect"
	"sync"
	"unique"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Job describes the events to account for.
type Job struct {
	Parts []*Part
	// Periods are the ranges that the parts' scopes are held to.
	Periods []logs.Range
	// Class sorts events by something that the server cannot tell. Classes are
	// mined apart, and a cell holds one class. Nil puts every event in class 0.
	Class func(*layout.Doc) int
	// ReadLimit bounds the events that are read in bulk.
	ReadLimit int64
	// Rough gives up a remainder that is too large to read, and among many events the search for look-alikes.
	Rough bool
}

// Part is a job's share in one layout. Run fills the fields below Extra.
type Part struct {
	Layout *layout.Layout
	Scope  dsl.Object
	// Expected is about how many events there are, if that is known.
	Expected layout.Volume
	// Extra is the field that Class looks at, if that is not the text. Such a part has no cells.
	Extra layout.Field

	// Cells hold, together with Unread, the events that were not read.
	Cells []*Cell
	// Unread matches the events of Scope that no Row and no estimate stands for.
	Unread dsl.Object
	// Remainder counts the events outside the cells, and Read those that are rows.
	// They differ only where the budget ran out; the rows are then an even sample.
	Remainder, Read int64
	// Unprobed is set when look-alikes may hide in the cells.
	Unprobed bool

	// residue matches the remainder within Scope.
	residue dsl.Object
	// events is about how many the part has in all.
	events int64
	rounds int
	done   bool
	inBulk bool
	// combed is set while the latest sample is of only some stretches of time.
	combed    bool
	witnesses []*witness
	// latest is the last sample, and rows what was read of the present remainder.
	latest   []*witness
	rows     []*Row
	docBytes int
	shards   int64
}

// Row is an event that was read, without its text.
type Row struct {
	At      int64
	ID      string
	Part    *Part
	index   unique.Handle[string]
	service unique.Handle[string]
	rank    int8
	counted bool
}

// Ref names the row's document.
func (r *Row) Ref() dsl.Ref { return dsl.Ref{Index: r.index.Value(), ID: r.ID} }

// Service is the event's service.
func (r *Row) Service() string { return r.service.Value() }

// Level is the event's level.
func (r *Row) Level() logs.Level {
	if r.rank == 0 {
		return ""
	}
	return logs.Levels[r.rank-1]
}

// Group is the events of one template and class: its rows and what its cells hold.
type Group struct {
	// Template is nil for the events that overflowed the miner.
	Template *pattern.Template
	Class    int
	Rows     []*Row
	Cells    []*Cell
	Accuracy logs.Accuracy
}

// Result holds the groups by class, then by template text.
type Result struct {
	Groups []*Group
	// Scanned counts the distinct events that were read.
	Scanned int64
}

type run struct {
	Job
	call *rest.Call
	// bytesLeft and requestsLeft are what reading in bulk may still take.
	bytesLeft, requestsLeft int64

	mu        sync.Mutex
	miners    []*pattern.Miner[[]*Row]
	known     map[dsl.Ref]*Row
	witnessOf map[*Row]*witness
	scanned   int64
}

// Run peels the job's parts, whose templates are mined together.
func Run(ctx context.Context, call *rest.Call, job Job) (*Result, error) {
	r := &run{
		Job: job, call: call, bytesLeft: maxReadBytes, requestsLeft: maxReadRequests,
		known: map[dsl.Ref]*Row{}, witnessOf: map[*Row]*witness{},
	}
	if job.Rough {
		r.bytesLeft, r.requestsLeft = maxReadBytes/roughShare, maxReadRequests/roughShare
	}
	steps := map[*Part]step{}
	for _, part := range job.Parts {
		part.residue, part.Unprobed = dsl.Everything(), job.Rough && part.Expected.Events > roughProbed
		steps[part] = r.sample
	}
	var groups []*Group
	for len(steps) > 0 {
		running, ctx := tasks.WithContext(ctx)
		for part, step := range steps {
			running.Go(func() error { return step(ctx, part) })
		}
		if err := running.Wait(); err != nil {
			return nil, err
		}
		groups = r.mine()
		clear(steps)
		for _, part := range job.Parts {
			if next := r.next(part); next != nil {
				steps[part] = next
			}
		}
	}
	r.conclude(groups)
	return &Result{Groups: groups, Scanned: r.scanned}, nil
}

type step func(context.Context, *Part) error

// next decides how to go on with a part, and gives nil when it is accounted for.
func (r *run) next(p *Part) step {
	rounds := maxRounds
	if r.Rough {
		rounds = roughRounds
	}
	if p.done {
		// The remainder may have changed the templates that the cells were made from.
		if !p.inBulk && p.rounds <= rounds && !p.stable() && r.adopt(p, r.plan(p)) {
			return r.sample
		}
		return nil
	}
	// Each shard builds the automata of regexps anew, which over many small ones costs more than reading.
	if !p.combed && p.Remainder <= p.shards*readPerShard && r.afford(p) {
		return r.readInBulk
	}
	p.Unprobed = p.Unprobed || r.Rough && p.shards > roughShards
	if p.rounds < rounds {
		if plan := r.plan(p); plan.gain >= minGain && r.adopt(p, plan) {
			return r.sample
		}
	}
	if p.combed { // the remainder has not been counted yet
		return r.sample
	}
	if r.afford(p) {
		return r.readInBulk
	}
	if r.Rough {
		p.Unprobed = true
		p.Cells, p.rows, p.Remainder, p.done, p.inBulk = r.cells(p), nil, 0, true, true
		return nil
	}
	if !p.Unprobed {
		p.Unprobed = true
		if r.adopt(p, r.plan(p)) {
			return r.sample
		}
	}
	return r.estimate
}

// few reports a job that is small enough to read whatever a regexp cannot count.
// Words alone do not show their order or the punctuation between them.
func (r *run) few() bool {
	var events, bytes int64
	for _, p := range r.Parts {
		events, bytes = events+p.events, bytes+p.events*int64(p.docBytes)
	}
	return !r.Rough && events <= r.call.WordsAbove && bytes <= maxFewBytes
}

// adopt switches to a plan, unless it is the one in use.
func (r *run) adopt(p *Part, plan plan) bool {
	changed := !reflect.DeepEqual(plan.residue, p.residue)
	if p.Cells = plan.cells; changed {
		p.residue, p.done = plan.residue, false
	}
	return changed
}

// afford reserves the budget for reading a part's remainder, if there is enough.
func (r *run) afford(p *Part) bool {
	bytes, requests := p.Remainder*int64(p.docBytes), 2*p.Remainder/int64(p.pageSize())+2
	if p.Remainder > r.ReadLimit || bytes > r.bytesLeft || requests > r.requestsLeft {
		return false
	}
	r.ReadLimit, r.bytesLeft, r.requestsLeft = r.ReadLimit-p.Remainder, r.bytesLeft-bytes, r.requestsLeft-requests
	return true
}

// mine groups every event that was read so far, and tells each witness its group.
func (r *run) mine() []*Group {
	var groups []*Group
	add := func(class int, template *pattern.Template, rows []*Row) {
		group := &Group{Template: template, Class: class, Rows: rows}
		for _, row := range rows {
			if w := r.witnessOf[row]; w != nil {
				w.group = group
			}
		}
		groups = append(groups, group)
	}
	for class, miner := range r.miners {
		mined, overflow := miner.Groups()
		for _, group := range mined {
			add(class, group.Template, *group.Value)
		}
		if overflow != nil {
			add(class, nil, *overflow)
		}
	}
	return groups
}
