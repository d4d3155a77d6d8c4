package census

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/filter"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Periods lists the window, and the baseline if there is one.
func Periods(request logs.CensusRequest) []logs.Range {
	if request.Baseline == nil {
		return []logs.Range{request.Range}
	}
	return []logs.Range{request.Range, *request.Baseline}
}

// Job is a census of some layouts, whose scopes were opened for the request's Periods.
type Job struct {
	logs.CensusRequest
	Call   *rest.Call
	Budget Budget
	Scopes []*Scope
	// Spans read the layouts that hold spans.
	Spans []read.Reader
}

// taker holds a census that is too large to read whole while it is taken.
type taker struct {
	Job
	selections []*Selection
	// problems accounts for the events that may be at the level, and background for the others.
	problems, background *run
	sample               *sampling
	entries              entries

	mu      sync.Mutex
	traffic count.Tallies
}

// The classes of a census's runs.
const (
	atLevel = iota
	belowLevel
)

// Take counts every event by pattern. The caller fills in the coverage.
func Take(ctx context.Context, job Job) (census *logs.Census, err error) {
	if job.fitsWhole() {
		census, err = job.readWhole(ctx)
	} else {
		census, err = (&taker{Job: job, sample: new(sampling)}).take(ctx)
	}
	if err != nil {
		return nil, err
	}
	if job.Call.Lost() {
		for _, pattern := range slices.Concat(census.Patterns, census.Background) {
			pattern.Accuracy = logs.Estimated
		}
	}
	census.Cost = new(job.Call.Cost())
	return census, nil
}

// allLevels reports whether the events of every level are counted by pattern.
func (j Job) allLevels() bool { return j.Background || j.Level == "" }

// fitsWhole is less generous where the server could count the events below the level.
func (j Job) fitsWhole() bool {
	share, needed := 0.0, j.allLevels()
	for _, s := range j.Scopes {
		share += float64(s.events) / float64(max(s.Budget.Whole, 1))
		needed = needed || s.Layout.Role(logs.RoleService).Group == ""
	}
	return share <= 1 && needed || share <= 0.25
}

// readWhole counts as a file is counted.
func (j Job) readWhole(ctx context.Context) (*logs.Census, error) {
	byScope := make([][]*read.Doc, len(j.Scopes))
	var spans *spanSample
	running, reading := tasks.WithContext(ctx)
	for i, s := range j.Scopes {
		running.Go(func() (err error) {
			byScope[i], err = s.readEvents(reading)
			return err
		})
	}
	running.Go(func() (err error) {
		if spans, err = j.countSpans(reading); err != nil {
			return err
		}
		return spans.read(reading, chooseTraces(spans.ids, spans.share))
	})
	if err := running.Wait(); err != nil {
		return nil, err
	}
	stream := &read.Stream{Docs: slices.Concat(byScope...), Spans: spans.spans, Periods: Periods(j.CensusRequest)}
	read.SortAsWritten(stream.Docs)
	request := j.CensusRequest
	request.Filter = nil // the documents have passed it
	census, err := count.Engine{Stream: stream, Budget: count.DefaultBudget}.Census(ctx, request)
	if err != nil {
		return nil, err
	}
	j.Call.Warn(census.Warnings...)
	if census.Sample != nil {
		spans.choice.narrow(census.Sample)
	}
	return census, nil
}

func (s *Scope) readEvents(ctx context.Context) ([]*read.Doc, error) {
	if s.onlyServices {
		return s.readJoined(ctx, s.services)
	}
	selection, err := s.Select(ctx)
	if err == nil {
		err = selection.ReadOn(ctx, false)
	}
	if err != nil {
		return nil, err
	}
	docs, err := s.ReadAll(ctx, selection.Counted, s.events)
	return append(docs, selection.Docs...), err
}

func (t *taker) take(ctx context.Context) (*logs.Census, error) {
	if err := t.selectAll(ctx); err != nil {
		return nil, err
	}
	t.problems, t.background = t.newRuns()
	running, counting := tasks.WithContext(ctx)
	running.Go(func() error { return t.countProblems(counting) })
	running.Go(func() error {
		if err := t.countTraffic(counting); err != nil {
			return err
		}
		if err := t.drawLines(counting); err != nil {
			return err
		}
		running.Go(func() error { return t.drawRequests(counting) })
		return t.countBackground(counting)
	})
	if err := running.Wait(); err != nil {
		return nil, err
	}
	census := &logs.Census{Scanned: int64(len(t.problems.known) + len(t.background.known)), Describe: t.describe}
	t.tally(census)
	if census.Traffic = t.traffic.List(); t.Sample {
		census.Sample = t.makeSample(census)
	}
	return census, nil
}

func (t *taker) selectAll(ctx context.Context) error {
	t.selections = make([]*Selection, len(t.Scopes))
	running, ctx := tasks.WithContext(ctx)
	for i, s := range t.Scopes {
		running.Go(func() (err error) {
			if t.selections[i], err = s.Select(ctx); err != nil {
				return err
			}
			return t.selections[i].ReadOn(ctx, false)
		})
	}
	return running.Wait()
}

func (t *taker) classOf(r *parse.Record) (class int, mustRead bool) {
	if int(r.Level) < t.Level.Rank() {
		return belowLevel, false
	}
	return atLevel, false
}

// mayBeAtLevel matches the events that the server does not know to be below the level.
func (t *taker) mayBeAtLevel(s *Scope) dsl.Object {
	if t.Level == "" {
		return dsl.Everything()
	}
	return s.levels.Bounds(s.Layout, filter.AtLeast(t.Level)...).Possible
}

// knownBelowLevel matches the others.
func (t *taker) knownBelowLevel(s *Scope) dsl.Object { return s.levels.Known(s.Layout, t.mild()...) }

func (t *taker) mild() []logs.Level { return logs.Levels[:max(t.Level.Rank()-1, 0)] }

func (t *taker) newRuns() (problems, background *run) {
	problems, background = newRun(t.classOf), newRun(t.classOf)
	problems.byLevel = true
	for _, s := range t.selections {
		p := &part{Scope: s.Scope, query: dsl.All(s.Counted, t.mayBeAtLevel(s.Scope)), room: t.Call.Refusals.Room()}
		p.cheap = s.levels.AllStated && s.onlyServices
		for _, level := range filter.AtLeast(t.Level) {
			if p.cheap {
				p.expected += s.byLevel[level]
			}
		}
		problems.parts = append(problems.parts, p)
		if t.Background {
			background.parts = append(background.parts, &part{Scope: s.Scope, query: dsl.All(s.Counted, t.knownBelowLevel(s.Scope)), room: p.room})
		}
	}
	return problems, background
}

func (t *taker) countProblems(ctx context.Context) error {
	r := t.problems
	for i, p := range r.parts {
		p.selected = r.admit(p, t.selections[i].Docs, false)
	}
	if err := r.account(ctx); err != nil {
		return err
	}
	if err := r.nominate(ctx, r.readWorst); err != nil {
		return err
	}
	if err := t.countClauses(ctx, r, filter.AtLeast(t.Level)); err != nil {
		return err
	}
	again := map[*part]step{}
	for _, p := range r.parts {
		if p.gaveUp || p.counting == nil {
			continue
		}
		switch blind := cmp.Or(p.plan.Blind(), p.counting.blind()); {
		case blind == "":
		case p.progress.Total <= p.Budget.Most: // only the counts showed that the regexps cannot be trusted
			p.plan, p.counting, p.progress.Remainder, again[p] = plan.Plan{}, nil, p.progress.Total, r.readRemainder
		default:
			t.Call.Unsure(fault.Warn("look_alikes",
				"In %s, %d events were too many to read, and the server cannot see %s. The count of a frequent pattern that is not exact is an upper bound, and a rare error may hide in it. Narrow the time range or name a service.",
				p.Layout.Name(), p.progress.Total, blind))
		}
	}
	if len(again) == 0 {
		return nil
	}
	return r.each(ctx, again)
}

// countBackground never tries to account for every event. It reads the small services, and nominates from the sample.
func (t *taker) countBackground(ctx context.Context) error {
	r := t.background
	var shares []share
	for _, service := range t.traffic.List() {
		shares = append(shares, share{service: service.Service, events: service.Window.Count + service.Baseline.Count})
	}
	for _, p := range r.parts {
		p.gaveUp, p.progress.Total = !dsl.IsNothing(p.query), p.events
	}
	err := r.nominate(ctx, func(ctx context.Context, p *part) error {
		if err := r.prepare(ctx, p); err != nil {
			return err
		}
		r.admit(p, t.sample.below(p.Layout, t.Level), true)
		if p.Layout.Role(logs.RoleService).Group == "" {
			p.apart = dsl.Nothing()
			return nil
		}
		return r.readApart(ctx, p, p.setApart(slices.Clone(shares), []dsl.Object{dsl.Everything()}, p.Budget.Few/3))
	})
	if err != nil {
		return err
	}
	return t.countClauses(ctx, r, t.mild())
}

func (t *taker) countClauses(ctx context.Context, r *run, levels []logs.Level) error {
	logs.Report(ctx, logs.Progress{Stage: "counting patterns"})
	running, ctx := tasks.WithContext(ctx)
	for _, p := range r.parts {
		if len(p.plan.Clauses) > 0 || p.gaveUp && r == t.problems {
			p.counting = newCounting(p, levels, r == t.background)
			running.Go(func() error { return p.counting.ask(ctx) })
		}
	}
	return running.Wait()
}
